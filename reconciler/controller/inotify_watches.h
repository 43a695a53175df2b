#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "base/file.h"
#include "controller/watch_points.h"
#include "resource/key.h"

namespace weft::controller {

// An inotify instance, and which key wants each of its watches. Not thread-safe.
class InotifyWatches {
 public:
  enum class Change {
    kContent,
    kShape,  // Folders or links came or went, so the key's watches have to be placed again.
  };

  explicit InotifyWatches(std::size_t max_watches);

  // Becomes readable when there are changes. Negative when the kernel gave no instance.
  [[nodiscard]] int descriptor() const { return inotify_.get(); }

  // Replaces the key's watches. False, leaving it none, when there are not enough to be had.
  bool Place(const resource::Key& key, const std::filesystem::path& path, Reach reach);
  void Remove(const resource::Key& key);
  // Does not wait.
  std::map<resource::Key, Change> ReadChanges();

 private:
  // A watch descriptor and a WatchPoint's entry.
  using Interest = std::pair<int, std::string>;

  void Replace(const resource::Key& key, std::set<Interest> interests);
  [[nodiscard]] bool IsWanted(int watch) const;

  Descriptor inotify_;
  std::size_t max_watches_;
  std::map<resource::Key, std::set<Interest>> interests_;
  std::map<Interest, std::set<resource::Key>> keys_;
};

}  // namespace weft::controller
