#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "controller/cluster_feed.h"
#include "controller/status_shelf.h"

namespace weft::controller {

// While it lives, copies a feed's statuses into the store, where `weft status` and every replica read them.
// It works in the background, so that a busy or broken store never keeps a status from the cluster. The
// leader runs one.
class ClusterMirror {
 public:
  ClusterMirror(ClusterFeed& feed, StatusShelf shelf);

 private:
  void Mark(const resource::Key& key);
  Result<> MarkAll();
  Result<> Copy(const resource::Key& key, std::stop_token stop) const;
  void Run(std::stop_token stop);

  ClusterFeed& feed_;
  const StatusShelf shelf_;
  std::mutex mutex_;
  std::condition_variable_any marked_;
  std::set<resource::Key> stale_;
  Subscription subscription_;
  std::jthread copier_;
};

}  // namespace weft::controller
