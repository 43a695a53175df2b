#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "mesh/access_rule.h"
#include "mesh/query.h"
#include "mesh/store.h"
#include "mesh/viewer.h"

namespace weft::mesh {

// Without `read` there is no other right, since the answer to a write tells whether the node was there.
struct Rights {
  bool read = false;
  bool create = false;
  bool update = false;
  bool remove = false;
  bool administer = false;  // Decide who has access, and take subtrees out of sync.
  bool operator==(const Rights&) const = default;
};

// The partition of a user's own. No two names give the same one, in any case. Empty for Anonymous.
Path HomeOf(const Viewer& viewer);
// Whether the viewer may do anything at the path, whatever the rules there say.
bool IsExempt(const Viewer& viewer, const Path& path);

// Every grant and policy of one partition.
class AccessRules {
 public:
  static Result<AccessRules> Load(Snapshot& snapshot, const Path& partition);
  // A node that is no rule is ignored. One that cannot be read closes its scope to everyone.
  void Add(const Node& node);

  [[nodiscard]] Rights RightsOf(const Viewer& viewer, const Path& path) const;
  // `anchor` and the scopes below it that have rules: the only places there at which rights can differ.
  [[nodiscard]] std::vector<Path> ScopesFrom(const Path& anchor) const;

 private:
  struct ScopeRules {
    std::unordered_multimap<std::string, Grant> grants;  // By subject.
    Policy policy;
    bool unreadable = false;
  };
  struct Standing;

  std::unordered_map<std::string, ScopeRules, Caseless, Caseless> scopes_;
};

// One page of the rows that the viewer may read, by the rules of the anchor's partition.
Result<Page> RunQueryAs(const Viewer& viewer, const AccessRules& rules, Snapshot& snapshot,
                        const Query& query);

// Keeps parsed rules between requests, and gives them out only for a view of the store in which they are
// known to hold. So a feed that lags or is lost costs time, and never lets a revoked grant work. Thread-safe.
class RuleCache {
 public:
  using Rules = std::shared_ptr<const AccessRules>;

  // The rules of the path's partition, as that view has them. For an exempt viewer, none are read.
  Result<Rules> For(const Viewer& viewer, Snapshot& snapshot, const Path& path);
  // What a transaction reads may move under it or be rolled back, so it is not kept.
  Result<Rules> For(const Viewer& viewer, Transaction& transaction, const Path& path);

  template <class View>
  Result<Rights> RightsOf(const Viewer& viewer, View& view, const Path& path) {
    const auto rules = For(viewer, view, path);
    if (!rules) return Fail(rules);
    return (*rules)->RightsOf(viewer, path);
  }

  // Every entry of the log, in order, until Forget.
  void Follow(const ChangeSet& changes);
  void Forget();

 private:
  struct Entry {
    Position loaded_at = 0;
    Rules rules;
  };
  enum class Keep { kNo, kYes };
  Result<Rules> Find(Snapshot& view, const Path& partition, Keep keep);

  const Rules none_ = std::make_shared<AccessRules>();
  std::mutex mutex_;
  std::unordered_map<Path, Entry> partitions_;
  std::optional<Position> followed_to_;  // Each entry holds from its `loaded_at` to here.
  Position last_change_ = 0;             // Rules that were read before this may have changed unnoticed.
};

}  // namespace weft::mesh
