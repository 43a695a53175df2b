#include "controller/inotify_watches.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace weft::controller {
namespace {

// Keys share the watch of a folder, so each adds to its mask.
constexpr std::uint32_t kEntryEvents =
    IN_CREATE | IN_DELETE | IN_MOVE | IN_ATTRIB | IN_MASK_ADD | IN_EXCL_UNLINK | IN_DONT_FOLLOW;
constexpr std::uint32_t kAllEvents = kEntryEvents | IN_MODIFY;

}  // namespace

InotifyWatches::InotifyWatches(std::size_t max_watches)
    : inotify_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)), max_watches_(max_watches) {}

bool InotifyWatches::Place(const resource::Key& key, const std::filesystem::path& path, Reach reach) {
  std::set<Interest> interests;
  const bool placed = inotify_ && ForEachWatchPoint(path, reach, [&](const WatchPoint& point) {
                        const int watch = inotify_add_watch(inotify_.get(), point.path.c_str(),
                                                            point.entry.empty() ? kAllEvents : kEntryEvents);
                        // What is gone or closed to us is covered by the watch on the folder above it.
                        if (watch < 0) return errno != ENOSPC && errno != ENOMEM;
                        interests.emplace(watch, point.entry);
                        return interests.size() <= max_watches_;
                      });
  Replace(key, std::move(interests));
  if (!placed) Remove(key);
  return placed;
}

void InotifyWatches::Remove(const resource::Key& key) {
  Replace(key, {});
  interests_.erase(key);
}

void InotifyWatches::Replace(const resource::Key& key, std::set<Interest> interests) {
  for (const Interest& interest : interests) keys_[interest].insert(key);
  std::set<Interest>& held = interests_[key];
  for (const Interest& interest : held) {
    if (interests.contains(interest)) continue;
    keys_[interest].erase(key);
    if (keys_[interest].empty()) keys_.erase(interest);
    if (!IsWanted(interest.first)) inotify_rm_watch(inotify_.get(), interest.first);
  }
  held = std::move(interests);
}

bool InotifyWatches::IsWanted(int watch) const {
  const auto first = keys_.lower_bound({watch, ""});
  return first != keys_.end() && first->first.first == watch;
}

std::map<resource::Key, InotifyWatches::Change> InotifyWatches::ReadChanges() {
  std::map<resource::Key, Change> changes;
  const auto note = [&](const Interest& interest, Change change) {
    const auto keys = keys_.find(interest);
    if (keys == keys_.end()) return;
    for (const resource::Key& key : keys->second) changes[key] = std::max(changes[key], change);
  };

  alignas(inotify_event) std::array<char, 65536> buffer;
  const ssize_t size = read(inotify_.get(), buffer.data(), buffer.size());
  for (ssize_t at = 0; at < size;) {
    const auto* event = reinterpret_cast<const inotify_event*>(&buffer[at]);
    at += static_cast<ssize_t>(sizeof(inotify_event) + event->len);
    const std::string name = event->len > 0 ? event->name : "";
    if (event->mask & (IN_Q_OVERFLOW | IN_UNMOUNT)) {
      for (const auto& [key, interests] : interests_) changes[key] = Change::kShape;
    }
    if (!name.empty()) note({event->wd, name}, Change::kShape);
    if (!IsUnwatchedName(name)) {
      note({event->wd, ""}, event->mask & (IN_ISDIR | IN_IGNORED) ? Change::kShape : Change::kContent);
    }
  }
  return changes;
}

}  // namespace weft::controller
