#include "sync/pruning.h"

#include <fmt/format.h>

#include <algorithm>

#include "mesh/access_rule.h"
#include "mesh/records.h"
#include "sync/path_view.h"
#include "sync/prune.h"
#include "sync/wording.h"

namespace weft::sync {
namespace {

Dropped::Past PastOf(const mesh::Path& path, const Survey& survey, const std::set<mesh::Path>& emptied) {
  const OpenItem* held = survey.old_items.Find(OpenItem::Kind::kPruneHeld, path);
  if (held && held->reason == kMassPrune.name()) return Dropped::Past::kHeldInBulk;
  if (held) return held->reason == kBecameLink.name() ? Dropped::Past::kNone : Dropped::Past::kCleared;
  return emptied.contains(path) ? Dropped::Past::kCleared : Dropped::Past::kNone;
}

// The partitions that the source had left before this pass.
std::set<mesh::Path> EmptiedPartitions(const SourceState& state) {
  const auto files = state.census.Partitions();
  std::set<mesh::Path> emptied;
  for (const auto& [root, nodes] : state.owned) {
    if (!files.contains(root) || files.at(root).nodes == 0) emptied.insert(root);
  }
  return emptied;
}

Result<> CountInstancesAfterWriting(mesh::Snapshot& snapshot, std::span<const Entry> entries,
                                    std::span<Dropped> dropped, const PathViewMap<std::size_t>& index) {
  std::vector<mesh::Path> paths;
  for (const Dropped& node : dropped) paths.push_back(node.stored->node.path);
  // One more than the pass can take away is as good as any number.
  const auto counts = snapshot.CountInstances(paths, std::ssize(entries) + 1);
  if (!counts) return Fail(counts);
  for (std::size_t i = 0; i < dropped.size(); ++i) dropped[i].instances = (*counts)[i];

  const auto count = [&](const mesh::Path& type, int change) {
    if (const auto found = index.find(type.str()); found != index.end())
      dropped[found->second].instances += change;
  };
  for (const Entry& entry : entries) {
    if (entry.verdict != Verdict::kWrite) continue;
    count(entry.node.type, 1);
    if (entry.stored) count(entry.stored->node.type, -1);
  }
  return {};
}

// A root shelters every node below it that stays. A restriction shelters the nodes made through the API in a
// folder that the source has given up; where the source still has nodes, removing the rule was meant.
Result<bool> Shelters(mesh::Snapshot& snapshot, const Dropped& node,
                      const PathViewMap<std::size_t>& dropped) {
  const mesh::Path& path = node.stored->node.path;
  const mesh::Range range{.anchor = mesh::AccessScope(path).value_or(path),
                          .detail = mesh::Detail::kWithoutContent};
  bool shelters = false;
  const auto scanned = mesh::ForEachNode(snapshot, range, [&](const mesh::StoredNode& below) {
    if (dropped.contains(below.node.path.str())) return true;
    if (node.restricts && mesh::AccessScope(below.node.path)) return true;
    shelters = !node.restricts || !below.origin;
    return node.restricts && shelters;
  });
  if (!scanned) return Fail(scanned);
  return shelters;
}

Result<PruneCase> GatherPruneCase(mesh::Snapshot& snapshot, const Survey& survey, const Request& request,
                                  const SourceState& state) {
  PruneCase given{.source_is_empty = survey.census.GivesNoNode(),
                  .max_percent = request.spec.max_prune_percent,
                  .confirmation = request.confirm_prune};
  for (const auto& [root, nodes] : survey.imported) given.source_nodes += nodes;
  PathViewMap<std::size_t> index;
  for (const Entry& entry : survey.entries) {
    if (entry.verdict == Verdict::kKeep) given.kept.push_back(&entry.path());
    if (entry.verdict != Verdict::kDrop) continue;
    index[entry.path().str()] = given.dropped.size();
    given.dropped.push_back(
        {.stored = entry.stored,
         .restricts = mesh::AccessScope(entry.path()) && mesh::RestrictionsOf(entry.stored->node)});
  }
  if (given.dropped.empty()) return given;

  if (const auto counted = CountInstancesAfterWriting(snapshot, survey.entries, given.dropped, index);
      !counted) {
    return Fail(counted);
  }
  const auto emptied = EmptiedPartitions(state);
  for (Dropped& node : given.dropped) {
    node.past = PastOf(node.stored->node.path, survey, emptied);
    if (!node.restricts && !node.stored->node.path.IsRoot()) continue;
    const auto shelters = Shelters(snapshot, node, index);
    if (!shelters) return Fail(shelters);
    node.shelters = *shelters;
  }
  return given;
}

}  // namespace

Result<Pruning> DecidePruning(mesh::Snapshot& snapshot, const Survey& survey, const Request& request,
                              const SourceState& state, OpenItems& items) {
  const auto given = GatherPruneCase(snapshot, survey, request, state);
  if (!given) return Fail(given);
  PruneChoice choice = ChoosePrunes(*given);
  Pruning pruning{.deletions = std::move(choice.deletions), .held_digest = std::move(choice.digest)};
  const std::string in_bulk = DescribeMassPrune(pruning.held_digest);

  for (std::size_t i = 0; i < choice.fates.size(); ++i) {
    const mesh::StoredNode& stored = *given->dropped[i].stored;
    const auto hold = [&](Reason reason, std::string message) {
      items.Add({.kind = OpenItem::Kind::kPruneHeld,
                 .path = stored.node.path,
                 .reason = std::string(reason.name()),
                 .message = std::move(message)});
    };
    switch (choice.fates[i]) {
      case Fate::kHeldInBulk:
        hold(kMassPrune, in_bulk);
        break;
      case Fate::kHeldAsType:
        hold(kTypeInUse, "it is a type that still has instances, and goes when they have gone");
        pruning.held_types.push_back(stored.node.path);
        break;
      case Fate::kHeldAsRestriction:
        hold(kStillRestricts,
             "it restricts access to nodes that are still there, and goes when they have gone");
        if (auto rest = *mesh::RestrictionsOf(stored.node); !mesh::SaysTheSame(rest, stored.node)) {
          pruning.narrowed.push_back({std::move(rest), &stored});
        }
        break;
      case Fate::kDelete:
      case Fate::kKeptAsRoot:
        break;
    }
  }
  return pruning;
}

}  // namespace weft::sync
