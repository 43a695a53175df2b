#pragma once

#include <functional>
#include <thread>

#include "base/listeners.h"
#include "mesh/store.h"

namespace weft::mesh {

// Follows the store's log on a thread of its own, from the moment it is made, and outlasts store failures.
class ChangeFeed {
 public:
  explicit ChangeFeed(Store& store);

  // Every commit of every process, in commit order.
  [[nodiscard]] Subscription OnChanges(std::function<void(const ChangeSet&)> listener) {
    return changes_.Add(std::move(listener));
  }
  // Changes may have been missed: forget whatever was concluded from their absence. Called when the feed
  // fails, when it is back, and when the log has moved on without it.
  [[nodiscard]] Subscription OnLost(std::function<void()> listener) { return lost_.Add(std::move(listener)); }

 private:
  void Follow(Result<Position> position, const std::stop_token& stop);

  Store& store_;
  Listeners<const ChangeSet&> changes_;
  Listeners<> lost_;
  std::jthread thread_;
};

}  // namespace weft::mesh
