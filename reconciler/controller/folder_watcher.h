#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <vector>

#include "base/clock.h"
#include "base/file.h"
#include "controller/inotify_watches.h"
#include "resource/reconciler.h"

namespace weft::controller {

// Wakes a key once the files at its path have changed and come to rest, or after a second if they do not
// rest. The path need not exist yet. It sleeps while nothing changes; a path for which the kernel has too few
// watches is compared once a second instead. Thread-safe.
class FolderWatcher {
 public:
  // Each watch pins about a kilobyte of the kernel's memory.
  static constexpr std::size_t kMaxWatchesPerPath = 100'000;

  explicit FolderWatcher(resource::Wake wake, Reach reach = Reach::kTree,
                         std::size_t max_watches_per_path = kMaxWatchesPerPath);

  // Every change after it returns is noticed, so call it before reading the folder. Nullopt ends the watch.
  // Repeating a call costs nothing.
  void Watch(const resource::Key& key, const std::optional<std::filesystem::path>& path);

 private:
  struct Target {
    std::filesystem::path path;
    std::optional<std::uint64_t> fingerprint;  // Set while it is compared for want of watches.
    std::optional<Instant> first_change;       // Since it was last woken.
    std::optional<Instant> due;
    bool reshaped = false;
  };

  void Run(const std::stop_token& stop);
  void Sleep();
  void Interrupt() const;
  void NoteChanges();
  std::vector<resource::Key> TakeDue();
  void Place(const resource::Key& key, Target& target);

  const resource::Wake wake_;
  const Reach reach_;
  const Descriptor interrupt_;

  std::mutex mutex_;
  InotifyWatches watches_;
  std::map<resource::Key, Target> targets_;

  std::jthread thread_;
};

}  // namespace weft::controller
