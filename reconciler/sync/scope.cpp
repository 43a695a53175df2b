#include "sync/scope.h"

#include <algorithm>
#include <unordered_map>

#include "mesh/access_rule.h"
#include "sync/partitions.h"

namespace weft::sync {
namespace {

Result<std::vector<mesh::Path>> ArrivedTypes(mesh::Snapshot& snapshot, const SourceState& state) {
  std::vector<mesh::Path> types;
  if (state.missing.empty()) return types;
  for (const auto& [type, missing] : state.missing) types.push_back(type);
  const auto exist = snapshot.TypesExist(types);
  if (!exist) return Fail(exist);
  std::vector<mesh::Path> arrived;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if ((*exist)[i]) arrived.push_back(types[i]);
  }
  return arrived;
}

Result<> AddItemPaths(std::set<mesh::Path>& scope, const ItemShelves& shelves, const SourceState& state,
                      OpenItem::Kind kind) {
  if (state.items[kind].count == 0) return {};
  const auto items = shelves.Scan(kind);
  if (!items) return Fail(items);
  for (const OpenItem& item : *items) scope.insert(item.path);
  return {};
}

// Blocked creates are read only when a type that they wait for has arrived or may arrive in this pass.
Result<> AddUnblocked(std::set<mesh::Path>& scope, const ItemShelves& shelves, const SourceState& state,
                      std::vector<mesh::Path> types) {
  for (const auto& [type, missing] : state.missing) {
    if (scope.contains(type)) types.push_back(type);
  }
  if (types.empty()) return {};
  auto blocked = shelves.Scan(OpenItem::Kind::kBlocked);
  if (!blocked) return Fail(blocked);
  std::unordered_map<mesh::Path, std::vector<mesh::Path>> waiting;
  for (OpenItem& item : *blocked) waiting[item.type].push_back(std::move(item.path));
  while (!types.empty()) {
    const auto instances = waiting.extract(types.back());
    types.pop_back();
    if (!instances) continue;
    scope.insert(instances.mapped().begin(), instances.mapped().end());
    types.insert(types.end(), instances.mapped().begin(), instances.mapped().end());
  }
  return {};
}

}  // namespace

Result<Stirrings> FindStirrings(mesh::Snapshot& snapshot, const resource::Key& source,
                                const SourceState& state, std::string_view confirm_prune) {
  auto touches = mesh::GetTouches(snapshot, source);
  if (!touches) return Fail(touches);
  auto arrived = ArrivedTypes(snapshot, state);
  if (!arrived) return Fail(arrived);
  const auto tenures = state.contested.empty()
                           ? Tenures()
                           : ReadTenures(snapshot, source, state.contested, state.census.Partitions());
  if (!tenures) return Fail(tenures);

  Stirrings stirrings{.touches = std::move(*touches), .arrived_types = std::move(*arrived)};
  stirrings.compare_everything =
      std::ranges::any_of(stirrings.touches, &mesh::Path::empty, &mesh::Touch::path) ||
      std::ranges::any_of(*tenures,
                          [](const auto& entry) { return entry.second.kind != Tenure::Kind::kRefused; });
  stirrings.prune_released = !state.held_digest.empty() && state.held_digest == confirm_prune;
  if (!state.held_types.empty()) {
    const auto instances = snapshot.CountInstances(state.held_types, 1);
    if (!instances) return Fail(instances);
    stirrings.prune_released |= std::ranges::count(*instances, 0) > 0;
  }
  return stirrings;
}

Result<> WidenScope(std::set<mesh::Path>& scope, const ItemShelves& shelves, const SourceState& state,
                    const Stirrings& stirrings) {
  using enum OpenItem::Kind;
  for (const mesh::Touch& touch : stirrings.touches) scope.insert(touch.path);
  scope.insert(state.contested.begin(), state.contested.end());
  // Held prunes are judged as a set.
  if (auto added = AddItemPaths(scope, shelves, state, kPruneHeld); !added) return added;
  // A rule that is mended releases creates, and one that is removed must see every node that it still guards.
  if (std::ranges::any_of(scope, [](const auto& path) { return mesh::AccessScope(path).has_value(); })) {
    for (const auto kind : {kWithheld, kPreserved, kClaimed}) {
      if (auto added = AddItemPaths(scope, shelves, state, kind); !added) return added;
    }
  }
  return AddUnblocked(scope, shelves, state, stirrings.arrived_types);
}

}  // namespace weft::sync
