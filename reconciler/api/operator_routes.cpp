#include <nlohmann/json.hpp>

#include "action/inspect.h"
#include "api/routes.h"
#include "base/json.h"
#include "sync/explain.h"
#include "sync/inspect.h"

namespace weft::api {
namespace {

resource::Key ResourceOf(const Call& call) {
  return {std::string(call.arguments[0]), std::string(call.arguments[1])};
}

template <class List>
Result<Response> ListResources(const Call& call, List list) {
  const auto snapshot = call.backends.store.Read();
  if (!snapshot) return Fail(snapshot);
  const auto items = list(**snapshot);
  if (!items) return Fail(items);
  return JsonResponse(200, DumpJson({{"items", *items}}));
}

template <class Describe>
Result<Response> DescribeResource(const Call& call, const std::string& kind, Describe describe) {
  const resource::Key key = ResourceOf(call);
  // What is no path is no name either, and not a key that the store can be asked about.
  if (const auto named = mesh::Path::Parse(key.str()); !named) return Fail(named);
  const auto snapshot = call.backends.store.Read();
  if (!snapshot) return Fail(snapshot);
  const auto detail = describe(**snapshot, key);
  if (!detail) return Fail(detail);
  if (!*detail) return Fail(mesh::kNodeNotFound, "there is no " + kind + " " + key.str());
  return JsonResponse(200, DumpJson(**detail));
}

}  // namespace

Result<Response> ListSources(const Call& call) { return ListResources(call, sync::ListSources); }

Result<Response> GetSource(const Call& call) {
  return DescribeResource(call, "source", sync::DescribeSource);
}

Result<Response> ListActions(const Call& call) { return ListResources(call, action::ListActions); }

Result<Response> GetAction(const Call& call) {
  return DescribeResource(call, "action", action::DescribeAction);
}

Result<Response> ExplainNode(const Call& call) {
  const auto path = mesh::Path::Parse(call.arguments[0]);
  if (!path) return Fail(path);
  const auto snapshot = call.backends.store.Read();
  if (!snapshot) return Fail(snapshot);
  const auto explanation = sync::Explain(**snapshot, *path);
  if (!explanation) return Fail(explanation);
  return JsonResponse(200, DumpJson(*explanation));
}

Result<Response> ReceiveWebhook(const Call& call) {
  if (const auto asked = call.backends.webhooks.Receive(ResourceOf(call), call.request); !asked)
    return Fail(asked);
  return Response{.status = 202};
}

}  // namespace weft::api
