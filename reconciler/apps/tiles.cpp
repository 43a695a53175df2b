#include "apps/tiles.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <unordered_set>

#include "base/json.h"
#include "mesh/draft.h"
#include "mesh/gate.h"

namespace weft::apps {
namespace {

using mesh::Path;
using mesh::Viewer;

constexpr std::string_view kTiles = "_App";
constexpr std::string_view kMarkers = "_Visit";
constexpr std::string_view kTileType = "InstalledApp";
constexpr std::string_view kBeforeProgress = " · ";

Result<Path> InHome(const Viewer& viewer, std::string_view folder, const Path& path) {
  const Path home = mesh::HomeOf(viewer);
  if (home.empty()) return Fail(kSignInRequired, "apps belong to a user; send a bearer token");
  return Path::Parse(fmt::format("{}/{}/{}", home.str(), folder, path.str()));
}

Json ContentObject(const mesh::Node& node) {
  auto content = ParseJson(node.content);
  return content && content->is_object() ? std::move(*content) : Json::object();
}

// A code file may name a type of its own, and is still code.
bool IsCode(const mesh::Node& node) {
  constexpr std::string_view kMarker = "CodeConfiguration";
  return EqualsIgnoringCase(node.type.str(), "Code") ||
         (node.content.contains(kMarker) && ContentObject(node)["$type"] == kMarker);
}

bool IsPage(const mesh::Node& node) {
  return !node.path.IsRoot() && !node.path.IsSatellite() && !mesh::IsTypeDefinition(node) && !IsCode(node);
}

std::string TitleOf(const mesh::Node& root) { return root.name.empty() ? root.path.str() : root.name; }

// The tile as it should be, with whatever progress `tile` shows.
mesh::Draft Mended(mesh::Node tile, const mesh::Node& root) {
  tile.type = Path::Trusted(kTileType);
  if (!tile.name.starts_with(TitleOf(root).append(kBeforeProgress))) tile.name = TitleOf(root);
  tile.icon = root.icon;
  Json content = ContentObject(tile);
  content["package"] = root.path.str();
  if (!content["openPath"].is_string()) content["openPath"] = root.path.str();
  tile.content = DumpJson(content);
  return {.node = std::move(tile)};
}

Result<> ForEachReadable(mesh::Mesh& mesh, const Viewer& viewer, const Path& above,
                         const std::stop_token& stop, const std::function<void(const mesh::Node&)>& visit) {
  mesh::Query query{.anchor = above, .scope = mesh::Scope::kDescendants, .limit = mesh::kMaxPageRows};
  do {
    if (stop.stop_requested()) return Fail(kCancelled, "stopped");
    auto page = mesh.Find(viewer, query);
    if (!page) return Fail(page);
    for (const mesh::StoredNode& stored : page->items) visit(stored.node);
    query.continue_token = std::move(page->continue_token);
  } while (!query.continue_token.empty());
  return {};
}

}  // namespace

Result<mesh::Node> Tiles::Listed(const Viewer& viewer, const Path& path, const std::stop_token& stop) {
  auto listed = mesh::LookUp(index_, viewer, path, stop);
  if (!listed) return Fail(listed);
  if (!*listed) return mesh::FailAsAbsent(path);
  return std::move((*listed)->node);
}

Result<mesh::Written> Tiles::Install(const Viewer& viewer, const Path& package, const std::stop_token& stop) {
  const auto root = Listed(viewer, package, stop);
  if (!root) return Fail(root);
  const auto tile = InHome(viewer, kTiles, root->path);
  if (!tile) return Fail(tile);

  const mesh::Edit mend = [&](const mesh::StoredNode& stored) { return Mended(stored.node, *root); };
  auto mended = mesh::UpdateIfPresent(index_, writes_, viewer, *tile, [&] { return mend; }, {.stop = stop});
  if (!mended) return Fail(mended);
  if (*mended) return std::move(**mended);
  // The index may trail the store, and a tile that it has missed must not lose its progress.
  auto created = writes_.Put(viewer, Mended({.path = *tile}, *root), {std::logical_not(), stop});
  if (created || created.error().reason != mesh::kPreconditionFailed) return created;
  return writes_.Update(viewer, *tile, mend, {.stop = stop});
}

Result<> Tiles::Uninstall(const Viewer& viewer, const Path& package, const std::stop_token& stop) {
  const auto tile = InHome(viewer, kTiles, package);
  if (!tile) return Fail(tile);
  const auto listed = Listed(viewer, *tile, stop);
  auto removed = listed ? writes_.Delete(viewer, *tile, {.stop = stop}) : Fail(listed);
  return !removed && removed.error().reason == mesh::kNodeNotFound ? Result<>() : removed;
}

Result<Visit> Tiles::CheckVisit(const Viewer& viewer, const Path& page, const std::stop_token& stop) {
  if (const auto marker = InHome(viewer, kMarkers, page); !marker) return Fail(marker);
  const auto node = Listed(viewer, page, stop);
  if (!node) return Fail(node);
  if (!IsPage(*node))
    return Fail(kNotAPage, page.str() + " is a root, a satellite, a type or code, not a page");
  return Visit{viewer, node->path};
}

Result<> Tiles::Record(const Visit& visit, const std::stop_token& stop) {
  const auto& [viewer, page] = visit;
  const auto marker = InHome(viewer, kMarkers, page);
  if (!marker) return Fail(marker);
  const mesh::Node mark{
      .path = *marker, .type = Path::Trusted("Visit"), .content = DumpJson({{"page", page.str()}})};
  if (const auto marked = writes_.Put(viewer, {mark}, {.stop = stop}); !marked) return Fail(marked);

  // Counting reads the whole package, so it too waits for the gate's answer.
  const auto stamp = [&]() -> Result<mesh::Edit> {
    const auto name = Progress(viewer, page.Partition(), stop);
    if (!name) return Fail(name);
    return mesh::ReadMergePatch(DumpJson({{"name", *name}, {"content", {{"openPath", page.str()}}}}));
  };
  const auto tile = InHome(viewer, kTiles, page.Partition());
  if (!tile) return Fail(tile);
  const auto stamped = mesh::UpdateIfPresent(index_, writes_, viewer, *tile, stamp, {.stop = stop});
  if (!stamped) return Fail(stamped);
  return {};
}

Result<std::string> Tiles::Progress(const Viewer& viewer, const Path& package, const std::stop_token& stop) {
  const auto root = Listed(viewer, package, stop);
  if (!root) return Fail(root);
  const auto markers = InHome(viewer, kMarkers, package);
  if (!markers) return Fail(markers);

  std::unordered_set<Path> visited;
  const std::size_t prefix = markers->str().size() - package.str().size();
  const auto marked = ForEachReadable(mesh_, viewer, *markers, stop, [&](const mesh::Node& marker) {
    visited.insert(Path::Trusted(std::string_view(marker.path.str()).substr(prefix)));
  });
  if (!marked) return Fail(marked);

  std::int64_t opened = 0;
  std::int64_t total = 0;
  const auto counted = ForEachReadable(mesh_, viewer, package, stop, [&](const mesh::Node& node) {
    if (!IsPage(node)) return;
    ++total;
    if (visited.contains(node.path)) ++opened;
  });
  if (!counted) return Fail(counted);
  return fmt::format("{}{}{}/{}", TitleOf(*root), kBeforeProgress, opened, total);
}

}  // namespace weft::apps
