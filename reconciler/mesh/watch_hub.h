#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "base/clock.h"
#include "mesh/change.h"

namespace weft::mesh {

inline constexpr Reason kTooManyWatches{"TooManyWatches"};
inline constexpr std::size_t kMaxWatches = 256;

// Hands each commit to the watches of the partitions that it changed, without waiting for any. Thread-safe.
class WatchHub {
 public:
  static constexpr std::size_t kMaxQueuedCommits = 1000;
  static constexpr std::size_t kMaxQueuedChanges = 500'000;

  struct Delivery {
    std::vector<std::shared_ptr<const ChangeSet>> commits;
    bool gap = false;      // Commits before these were dropped or missed.
    Position through = 0;  // Nothing up to here is still to come.
  };
  struct Inbox;

  Result<std::shared_ptr<Inbox>> Join(const Path& partition);
  // Empties an inbox. First waits, within `patience`, until it holds something or is through `awaited`.
  Delivery Take(Inbox& inbox, Duration patience, std::optional<Position> awaited,
                const std::stop_token& stop);

  void Publish(const ChangeSet& changes);
  void PublishGap();

  struct Inbox {
    Path partition;
    Delivery waiting;
    std::size_t changes = 0;
    std::optional<Position> awaited;
    std::condition_variable_any filled;
  };

 private:
  std::mutex mutex_;
  std::list<Inbox> inboxes_;
  Position through_ = 0;
};

}  // namespace weft::mesh
