#include <nlohmann/json.hpp>

#include "api/routes.h"
#include "base/json.h"

namespace weft::api {

Result<Response> InstallApp(const Call& call) {
  const auto package = mesh::Path::Parse(call.arguments[0]);
  if (!package) return Fail(package);
  const auto tile = call.backends.tiles.Install(call.viewer, *package, call.request.stop);
  if (!tile) return Fail(tile);
  return WrittenResponse(*tile);
}

Result<Response> UninstallApp(const Call& call) {
  const auto package = mesh::Path::Parse(call.arguments[0]);
  if (!package) return Fail(package);
  const auto removed = call.backends.tiles.Uninstall(call.viewer, *package, call.request.stop);
  if (!removed) return Fail(removed);
  return Response{.status = 204};
}

Result<Response> VisitPage(const Call& call) {
  const auto package = mesh::Path::Parse(call.arguments[0]);
  if (!package) return Fail(package);
  // Anything longer is no path, and need not be built as a tree to find that out.
  if (call.request.body.size() > 16 * mesh::kMaxPathBytes) {
    return Fail(kBodyTooLarge, "the body of a visit is longer than 16 KiB");
  }
  auto body = ParseJson(call.request.body);
  if (!body) return Fail(body, "the body");
  if (!body->is_object() || !(*body)["page"].is_string()) {
    return Fail(kInvalidField, R"(the body must be {"page": PATH})");
  }
  const auto page = mesh::Path::Parse((*body)["page"].get<std::string>());
  if (!page) return Fail(page);
  if (!page->IsWithin(*package)) {
    return Fail(apps::kNotAPage,
                page->str() + " is not in the package " + package->str() + "; give its whole path");
  }

  auto visit = call.backends.tiles.CheckVisit(call.viewer, *page, call.request.stop);
  if (!visit) return Fail(visit);
  call.backends.dwells.Open(std::move(*visit));
  return Response{.status = 202};
}

Result<Response> GetViewer(const Call& call) {
  const mesh::Viewer& viewer = call.viewer;
  Json json{{"name", viewer.name.empty() ? "Anonymous" : viewer.name},
            {"groups", viewer.groups},
            {"admin", viewer.admin}};
  if (const mesh::Path home = mesh::HomeOf(viewer); !home.empty()) json["home"] = home.str();
  return JsonResponse(200, DumpJson(json));
}

}  // namespace weft::api
