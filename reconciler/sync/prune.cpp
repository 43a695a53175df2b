#include "sync/prune.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/digest.h"
#include "mesh/access_rule.h"
#include "sync/path_view.h"
#include "sync/plan.h"

namespace weft::sync {
namespace {

// Starts by deleting everything, and keeps whatever a node that stays still needs.
class Pruner {
 public:
  explicit Pruner(const PruneCase& given) : given_(given), fates_(given.dropped.size(), Fate::kDelete) {
    for (std::size_t i = 0; i < fates_.size(); ++i) {
      index_[PathOf(i).str()] = i;
      if (given.dropped[i].restricts) restrictions_[*mesh::AccessScope(PathOf(i))].push_back(i);
    }
  }

  PruneChoice Choose() && {
    KeepWhatOthersNeed();
    PruneChoice choice;
    const auto bulk = HeldInBulk();
    if (const std::string digest = DigestOf(bulk); !bulk.empty() && digest != given_.confirmation) {
      choice.digest = digest;
      for (const std::size_t i : bulk) Keep(i, Fate::kHeldInBulk);
      Spread();
    }
    choice.deletions = Deletions();
    choice.fates = std::move(fates_);
    return choice;
  }

 private:
  [[nodiscard]] const mesh::Node& NodeOf(std::size_t i) const { return given_.dropped[i].stored->node; }
  [[nodiscard]] const mesh::Path& PathOf(std::size_t i) const { return NodeOf(i).path; }
  [[nodiscard]] bool IsRule(std::size_t i) const { return mesh::AccessScope(PathOf(i)).has_value(); }

  [[nodiscard]] std::optional<std::size_t> Find(std::string_view path) const {
    const auto found = index_.find(path);
    return found == index_.end() ? std::nullopt : std::optional(found->second);
  }

  void Keep(std::optional<std::size_t> i, Fate fate) {
    if (!i || fates_[*i] != Fate::kDelete) return;
    if (fate == Fate::kHeldAsType && IsRule(*i)) return;  // Nobody keeps a grant by naming it as a type.
    fates_[*i] = fate;
    unspread_.push_back(*i);
  }

  void KeepRestrictionsAbove(const mesh::Path& path) {
    if (restrictions_.empty() || mesh::AccessScope(path)) return;
    AnyAtOrAbove(path.str(), [&](auto scope) {
      if (const auto rules = restrictions_.extract(mesh::Path::Trusted(scope))) {
        for (const std::size_t i : rules.mapped()) Keep(i, Fate::kHeldAsRestriction);
      }
      return false;
    });
  }

  void Spread() {
    while (!unspread_.empty()) {
      const std::size_t i = unspread_.back();
      unspread_.pop_back();
      Keep(Find(NodeOf(i).type.str()), Fate::kHeldAsType);
      Keep(Find(PartitionOf(PathOf(i).str())), Fate::kKeptAsRoot);
      KeepRestrictionsAbove(PathOf(i));
    }
  }

  void KeepWhatOthersNeed() {
    std::vector<std::int64_t> dropped_instances(fates_.size());
    for (std::size_t i = 0; i < fates_.size(); ++i) {
      if (const auto type = Find(NodeOf(i).type.str()); type && *type != i) ++dropped_instances[*type];
    }
    for (std::size_t i = 0; i < fates_.size(); ++i) {
      const Dropped& dropped = given_.dropped[i];
      if (dropped.instances > dropped_instances[i]) Keep(i, Fate::kHeldAsType);
      if (dropped.shelters) Keep(i, dropped.restricts ? Fate::kHeldAsRestriction : Fate::kKeptAsRoot);
    }
    for (const mesh::Path* path : given_.kept) KeepRestrictionsAbove(*path);
    Spread();
  }

  [[nodiscard]] std::vector<std::size_t> HeldInBulk() const {
    std::vector<std::size_t> going;
    std::int64_t nodes = given_.source_nodes;
    for (std::size_t i = 0; i < fates_.size(); ++i) {
      if (fates_[i] != Fate::kDelete || given_.dropped[i].past == Dropped::Past::kCleared) continue;
      going.push_back(i);
      if (!given_.dropped[i].stored->origin) ++nodes;
    }
    const auto count = std::ssize(going);
    const bool mass = IsMassPrune(count, given_.source_is_empty ? count : nodes, given_.max_percent);
    std::erase_if(going, [&](std::size_t i) {
      const bool was_held = given_.dropped[i].past == Dropped::Past::kHeldInBulk && given_.max_percent < 100;
      return IsRule(i) || !(mass || was_held);
    });
    return going;
  }

  // It includes when each node was written, so that an old confirmation cannot release the same paths twice.
  [[nodiscard]] std::string DigestOf(std::vector<std::size_t> held) const {
    std::ranges::sort(held, {}, [&](std::size_t i) -> const mesh::Path& { return PathOf(i); });
    std::string text;
    for (const std::size_t i : held) {
      text += fmt::format("{}\n{}\n", PathOf(i).str(),
                          given_.dropped[i].stored->last_modified.time_since_epoch().count());
    }
    // The letter keeps YAML from reading it as a number.
    return "p" + Sha256Hex(text).substr(0, 11);
  }

  [[nodiscard]] std::vector<const mesh::StoredNode*> Deletions() const {
    std::vector<const mesh::StoredNode*> going;
    std::vector<const mesh::StoredNode*> roots;
    std::vector<PlanNode> nodes;
    for (std::size_t i = 0; i < fates_.size(); ++i) {
      if (fates_[i] != Fate::kDelete) continue;
      (PathOf(i).IsRoot() ? roots : going).push_back(given_.dropped[i].stored);
      if (!PathOf(i).IsRoot()) nodes.push_back({PathOf(i).str(), NodeOf(i).type.str()});
    }
    const Plan plan = MakePlan(nodes);
    std::vector<const mesh::StoredNode*> deletions;
    for (const Plan::Index i : plan.order | std::views::reverse) deletions.push_back(going[i]);
    deletions.insert(deletions.end(), roots.begin(), roots.end());
    return deletions;
  }

  const PruneCase& given_;
  std::vector<Fate> fates_;
  PathViewMap<std::size_t> index_;
  std::unordered_map<mesh::Path, std::vector<std::size_t>> restrictions_;  // By scope.
  std::vector<std::size_t> unspread_;
};

}  // namespace

PruneChoice ChoosePrunes(const PruneCase& given) { return Pruner(given).Choose(); }

}  // namespace weft::sync
