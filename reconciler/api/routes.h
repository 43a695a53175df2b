#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "api/authenticator.h"
#include "api/http.h"
#include "api/webhooks.h"
#include "apps/dwells.h"
#include "apps/tiles.h"
#include "mesh/mesh.h"

namespace weft::api {

// What routes work with.
struct Backends {
  mesh::Store& store;
  mesh::Mesh& mesh;
  apps::Tiles& tiles;
  apps::Dwells& dwells;
  Webhooks& webhooks;
  const Authenticator& authenticator;
};

// A request that has found its route, from a viewer whom the route admits.
struct Call {
  const Backends& backends;
  const Request& request;
  mesh::Viewer viewer;
  std::vector<std::string_view> arguments;  // For the pattern's {names}, in order.
};

struct Route {
  // kSigner is for webhooks, which prove themselves and whose Authorization header is not meant for us.
  enum class Admits { kAnyone, kUsers, kAdmins, kSigner };

  std::string_view method;
  std::string_view pattern;  // A {name} is one segment, and {path} all that follow.
  Admits admits;
  Result<Response> (*serve)(const Call&);
  std::vector<std::string_view> parameters;  // Any other is refused.
};

// docs/openapi.yaml describes exactly these.
std::span<const Route> Routes();

Result<Response> GetNode(const Call& call);
Result<Response> PutNode(const Call& call);
Result<Response> PatchNode(const Call& call);
Result<Response> DeleteNode(const Call& call);
// The node with its ETag: 201 if the write created it, otherwise 200.
Response WrittenResponse(const mesh::Written& written);

Result<Response> QueryNodes(const Call& call);
Result<Response> WatchNodes(const Call& call);

Result<Response> InstallApp(const Call& call);
Result<Response> UninstallApp(const Call& call);
Result<Response> VisitPage(const Call& call);

Result<Response> GetViewer(const Call& call);
Result<Response> ListSources(const Call& call);
Result<Response> GetSource(const Call& call);
Result<Response> ListActions(const Call& call);
Result<Response> GetAction(const Call& call);
Result<Response> ExplainNode(const Call& call);
Result<Response> ReceiveWebhook(const Call& call);

}  // namespace weft::api
