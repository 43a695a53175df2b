#pragma once

#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

#include "mesh/change_feed.h"
#include "sync/source_tracker.h"
#include "sync/state.h"

namespace weft::sync {

// Follows the store's changes, and stirs the sources whose open items they may close. Thread-safe.
class Waker {
 public:
  Waker(mesh::ChangeFeed& changes, SourceTracker& tracker);

  // Listens for what this state waits for. What it did not wait for before may have come already, so the
  // source is then stirred once.
  void Listen(const resource::Key& source, const SourceState& state);

 private:
  struct Interests {
    std::set<mesh::Path> paths;  // Missing types, and contested partitions.
    std::set<mesh::Path> held_types;
  };
  void Hear(const mesh::ChangeSet& set);

  SourceTracker& tracker_;
  std::mutex mutex_;
  std::map<resource::Key, Interests> interests_;
  std::unordered_map<mesh::Path, std::set<resource::Key>> waiting_;
  Subscription on_changes_;
  Subscription on_lost_;
};

}  // namespace weft::sync
