#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/listeners.h"
#include "kube/watcher.h"
#include "resource/feed.h"

namespace weft::controller {

// What one watcher has seen of one kind, with our own writes laid over it. Thread-safe.
class ClusterCache final : public kube::Watcher::Sink {
 public:
  struct Signals {
    Listeners<const resource::Key&> changed;  // As Feed::OnChange.
    Listeners<const resource::Key&> status;   // Its status changed, or it came or went.
    Listeners<> listed;                       // A list was committed, or the watcher met a fault.
  };

  explicit ClusterCache(Signals& signals) : signals_(signals) {}

  [[nodiscard]] std::optional<resource::Manifest> Find(const resource::Key& key) const;
  [[nodiscard]] std::vector<resource::Key> Keys() const;
  // Nullopt before the first list has ended; then its latest fault, until one has succeeded.
  [[nodiscard]] std::optional<Result<>> Standing() const;

  // Takes status and finalizer from the answer to a write, and holds them against the older events that the
  // watch has yet to deliver. The spec comes from the watch alone, so that listeners hear of each change once
  // and in order.
  void Wrote(Json& object);

  void Begin() override;
  void Listed(Json& object) override;
  void Commit() override;
  void Changed(Json& object) override;
  void Removed(Json& object) override;
  void Failed(const Error& error) override;

 private:
  struct Entry {
    resource::Manifest manifest;
    std::string version;   // Of the status and the finalizer.
    bool written = false;  // They come from a write of ours since the last list began.
  };
  struct News {
    resource::Key key;
    WallTime created;
    bool changed = true;
    bool status = true;
  };

  static Entry Read(Json& object);
  News Merge(Entry entry);
  void Announce(const News& news) const;

  Signals& signals_;
  mutable std::mutex mutex_;
  std::map<resource::Key, Entry> entries_;
  std::optional<Result<>> standing_;
  std::map<resource::Key, Entry> listing_;  // The watcher's thread only.
};

}  // namespace weft::controller
