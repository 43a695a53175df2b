#include <fmt/format.h>

#include <algorithm>

#include "api/routes.h"
#include "mesh/draft.h"
#include "mesh/gate.h"

namespace weft::api {
namespace {

// The version alone would repeat for a node that was deleted and made again.
std::string EntityTag(const mesh::StoredNode& stored) {
  return fmt::format(R"("{}-{:x}")", stored.version, stored.last_modified.time_since_epoch().count());
}

enum class Comparison { kStrong, kWeak };

bool ListsNode(std::string_view tags, const mesh::StoredNode* stored, Comparison comparison) {
  return stored && std::ranges::any_of(Split(tags, ','), [&](std::string_view tag) {
           tag = Trim(tag);
           if (comparison == Comparison::kWeak && tag.starts_with("W/")) tag.remove_prefix(2);
           return tag == "*" || tag == EntityTag(*stored);
         });
}

mesh::WriteOptions OptionsOf(const Request& request) {
  const auto holds = [&request](const mesh::StoredNode* stored) {
    const auto wanted = request.Header("If-Match");
    const auto unwanted = request.Header("If-None-Match");
    return (!wanted || ListsNode(*wanted, stored, Comparison::kStrong)) &&
           !(unwanted && ListsNode(*unwanted, stored, Comparison::kWeak));
  };
  return {holds, request.stop};
}

Response NodeResponse(int status, const mesh::StoredNode& stored) {
  Response response =
      status == 304 ? Response{.status = status} : JsonResponse(status, mesh::NodeJson(stored));
  response.headers.emplace_back("ETag", EntityTag(stored));
  return response;
}

}  // namespace

Response WrittenResponse(const mesh::Written& written) {
  return NodeResponse(written.effect == mesh::Effect::kCreated ? 201 : 200, written.stored);
}

Result<Response> GetNode(const Call& call) {
  const auto path = mesh::Path::Parse(call.arguments[0]);
  if (!path) return Fail(path);
  const auto found = call.backends.mesh.Get(call.viewer, *path);
  if (!found) return Fail(found);
  if (!*found) return mesh::FailAsAbsent(*path);
  const auto cached = call.request.Header("If-None-Match");
  return NodeResponse(cached && ListsNode(*cached, &**found, Comparison::kWeak) ? 304 : 200, **found);
}

Result<Response> PutNode(const Call& call) {
  const auto path = mesh::Path::Parse(call.arguments[0]);
  if (!path) return Fail(path);
  auto draft = mesh::ReadDraft(*path, call.request.body);
  if (!draft) return Fail(draft);
  const auto written = call.backends.mesh.Put(call.viewer, std::move(*draft), OptionsOf(call.request));
  if (!written) return Fail(written);
  return WrittenResponse(*written);
}

Result<Response> PatchNode(const Call& call) {
  const auto path = mesh::Path::Parse(call.arguments[0]);
  if (!path) return Fail(path);
  const auto gated = call.request.Parameter("ifPresent").value_or("false");
  if (gated != "true" && gated != "false") {
    return Fail(kBadRequest, "ifPresent must be true or false, not " + Quoted(gated));
  }
  const auto edit = mesh::ReadMergePatch(call.request.body);
  if (!edit) return Fail(edit);

  mesh::Mesh& mesh = call.backends.mesh;
  if (gated == "false") {
    const auto written = mesh.Update(call.viewer, *path, *edit, OptionsOf(call.request));
    if (!written) return Fail(written);
    return WrittenResponse(*written);
  }
  const auto written =
      mesh::UpdateIfPresent(mesh, mesh, call.viewer, *path, [&] { return edit; }, OptionsOf(call.request));
  if (!written) return Fail(written);
  return *written ? WrittenResponse(**written) : Response{.status = 204};
}

Result<Response> DeleteNode(const Call& call) {
  const auto path = mesh::Path::Parse(call.arguments[0]);
  if (!path) return Fail(path);
  const auto deleted = call.backends.mesh.Delete(call.viewer, *path, OptionsOf(call.request));
  if (!deleted) return Fail(deleted);
  return Response{.status = 204};
}

}  // namespace weft::api
