#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "mesh/access.h"
#include "mesh/query.h"
#include "mesh/watch_hub.h"

namespace weft::mesh {

inline constexpr Reason kAccessRevoked{"AccessRevoked"};

struct WatchEvent {
  // A snapshot runs from kReset, which discards what came before, to kSynced, and lists its nodes as kNode.
  enum class Kind { kReset, kNode, kSynced, kCreated, kUpdated, kDeleted };
  Kind kind;
  StoredNode stored;  // For kDeleted, only its path. A node that stops matching the query is kDeleted too.
};
constexpr auto NamesOf(WatchEvent::Kind) {
  return std::array{"reset", "node", "synced", "created", "updated", "deleted"};
}

// Follows what a query gives one viewer. A type that the query matches always comes before its instances. It
// holds nothing of the store between calls, so its reader may be as slow as it likes. For one thread.
class Watch {
 public:
  Watch(Store& store, RuleCache& rules, WatchHub& hub, std::shared_ptr<WatchHub::Inbox> inbox, Viewer viewer,
        Query query);

  // The next events, perhaps none; with nothing to do, it first waits up to `patience` for a commit. A
  // failure ends the watch. It is kAccessRevoked once the viewer may no longer read the anchor, or a node
  // they were shown.
  Result<std::vector<WatchEvent>> Next(Duration patience, const std::stop_token& stop);

 private:
  struct Revision {
    std::int64_t version = 0;
    WallTime modified;
    bool operator==(const Revision&) const = default;
  };
  // A snapshot that is read in several pages may span commits, and is whole once those are applied too.
  struct Span {
    std::optional<Position> first;
    Position last = 0;
    bool delivered = false;
  };

  void Restart();
  void Receive(Duration patience, const std::stop_token& stop);
  Result<> Step(Snapshot& snapshot);
  Result<> FollowRules(Snapshot& snapshot);
  Result<> ScanPage(Snapshot& snapshot);
  Result<> ReadChanged(Snapshot& snapshot);
  Result<> Show(Snapshot& snapshot, StoredNode stored);
  [[nodiscard]] bool MayRead(const Path& path) const { return rules_->RightsOf(viewer_, path).read; }

  Store& store_;
  RuleCache& cache_;
  WatchHub& hub_;
  const std::shared_ptr<WatchHub::Inbox> inbox_;
  const Viewer viewer_;
  Query query_;  // Its continue token is the place of the scan.

  RuleCache::Rules rules_;
  std::unordered_map<Path, Revision> shown_;
  bool scanning_ = false;
  std::optional<Span> snapshot_;  // Until kSynced.
  std::deque<Path> changed_;
  bool rules_changed_ = false;
  std::unordered_set<Path> types_tried_;  // In this step.
  std::vector<WatchEvent> events_;
};

}  // namespace weft::mesh
