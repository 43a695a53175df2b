#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "action/objects.h"
#include "mesh/path.h"
#include "resource/reconciler.h"

namespace weft::action {

// Lets one action at a time change a workload, oldest first. Thread-safe, and every call is logarithmic.
//
// An action's workload is known only once it has read its record. Until then it stands in a line for its
// reference, and holds up the younger actions of its namespace whose record that reference could name.
class WorkloadQueue {
 public:
  explicit WorkloadQueue(resource::Wake wake) : wake_(std::move(wake)) {}

  // Does nothing for an action that has joined. Of two created at the same time, the first to join is older.
  void Join(const resource::Key& action, WallTime created, std::string_view reference);
  // Says which record and workload an action that has joined turned out to mean.
  void Place(const resource::Key& action, const mesh::Path& record, const WorkloadId& workload);
  // The action that this one has to wait for; it is woken when that one moves. Nullopt for one not yet
  // placed.
  std::optional<resource::Key> Ahead(const resource::Key& action);
  // Like Ahead, and when there is none, the workload is this action's until it leaves.
  std::optional<resource::Key> TakeTurn(const resource::Key& action);
  // Gives the workload to an action that an earlier process had started.
  void Resume(const resource::Key& action, const WorkloadId& workload);
  void Leave(const resource::Key& action);

 private:
  struct Rank {
    bool waits = true;  // One that has its turn comes before all that wait, however old.
    WallTime created;
    std::uint64_t joined = 0;
    auto operator<=>(const Rank&) const = default;
  };
  struct Line {
    bool placed = false;
    std::string ns;    // The workload's, or before that the action's.
    std::string name;  // The workload's, or before that the reference in lower case.
    auto operator<=>(const Line&) const = default;
  };
  struct Member {
    Line line;
    Rank rank;
    mesh::Path record;
    std::set<resource::Key> waiters;
  };

  [[nodiscard]] std::optional<resource::Key> Before(const Line& line, const Rank& rank) const;
  std::optional<resource::Key> WaitFor(const resource::Key& action);
  void Move(const resource::Key& action, Member& member, Line line, Rank rank);
  void WakeWaiters(Member& member);

  const resource::Wake wake_;
  std::mutex mutex_;
  std::uint64_t joined_ = 0;
  std::map<resource::Key, Member> members_;
  std::map<std::pair<Line, Rank>, resource::Key> order_;
};

}  // namespace weft::action
