#include "api/routes.h"

namespace weft::api {

std::span<const Route> Routes() {
  using enum Route::Admits;
  static const std::vector<Route> routes{
      {"GET", "/api/v1/nodes/{path}", kAnyone, GetNode},
      {"PUT", "/api/v1/nodes/{path}", kAnyone, PutNode},
      {"PATCH", "/api/v1/nodes/{path}", kAnyone, PatchNode, {"ifPresent"}},
      {"DELETE", "/api/v1/nodes/{path}", kAnyone, DeleteNode},
      {"GET", "/api/v1/query", kAnyone, QueryNodes, {"q", "continue"}},
      {"GET", "/api/v1/watch", kAnyone, WatchNodes, {"q"}},
      {"GET", "/api/v1/me", kAnyone, GetViewer},
      {"PUT", "/api/v1/apps/{package}", kUsers, InstallApp},
      {"DELETE", "/api/v1/apps/{package}", kUsers, UninstallApp},
      {"POST", "/api/v1/apps/{package}/visits", kUsers, VisitPage},
      {"GET", "/api/v1/sources", kAdmins, ListSources},
      {"GET", "/api/v1/sources/{namespace}/{name}", kAdmins, GetSource},
      {"GET", "/api/v1/actions", kAdmins, ListActions},
      {"GET", "/api/v1/actions/{namespace}/{name}", kAdmins, GetAction},
      {"GET", "/api/v1/explain/{path}", kAdmins, ExplainNode},
      {"POST", "/hooks/{namespace}/{name}", kSigner, ReceiveWebhook},
  };
  return routes;
}

}  // namespace weft::api
