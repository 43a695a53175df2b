#include "controller/folder_watcher.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <utility>

#include "base/log.h"

namespace weft::controller {
namespace {

constexpr Duration kQuietTime = std::chrono::milliseconds(100);
constexpr Duration kLongestDelay = std::chrono::seconds(1);

// The kernel's events come in real time, whatever clock the rest runs on.
Instant RealNow() { return SystemClock().Now(); }

}  // namespace

FolderWatcher::FolderWatcher(resource::Wake wake, Reach reach, std::size_t max_watches_per_path)
    : wake_(std::move(wake)),
      reach_(reach),
      interrupt_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)),
      watches_(max_watches_per_path),
      thread_(std::bind_front(&FolderWatcher::Run, this)) {}

void FolderWatcher::Watch(const resource::Key& key, const std::optional<std::filesystem::path>& path) {
  const std::scoped_lock lock(mutex_);
  if (!path) {
    watches_.Remove(key);
    targets_.erase(key);
    return;
  }
  Target& target = targets_[key];
  if (target.path == *path) return;
  target = {.path = *path};
  Place(key, target);
  Interrupt();
}

void FolderWatcher::Place(const resource::Key& key, Target& target) {
  const bool was_compared = std::exchange(target.fingerprint, std::nullopt).has_value();
  if (watches_.Place(key, target.path, reach_)) return;
  target.fingerprint = Fingerprint(target.path, reach_);
  target.due = RealNow() + kLongestDelay;
  if (was_compared) return;
  log::Warning("too few inotify watches, so a folder is polled; raise the fs.inotify.max_user_* sysctls",
               {{"path", target.path.native()}});
}

void FolderWatcher::Run(const std::stop_token& stop) {
  const std::stop_callback interrupt(stop, [this] { Interrupt(); });
  while (!stop.stop_requested()) {
    Sleep();
    NoteChanges();
    for (const resource::Key& key : TakeDue()) wake_(key);
  }
}

void FolderWatcher::Sleep() {
  std::optional<Instant> until;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [key, target] : targets_) {
      if (target.due && (!until || target.due < until)) until = target.due;
    }
  }
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(until.value_or(Instant()) - RealNow());
  std::array<pollfd, 2> inputs = {{{watches_.descriptor(), POLLIN, 0}, {interrupt_.get(), POLLIN, 0}}};
  poll(inputs.data(), inputs.size(), until ? static_cast<int>(std::max<std::int64_t>(left.count(), 0)) : -1);
  eventfd_t interrupts = 0;
  eventfd_read(interrupt_.get(), &interrupts);
}

void FolderWatcher::Interrupt() const { eventfd_write(interrupt_.get(), 1); }

void FolderWatcher::NoteChanges() {
  const std::scoped_lock lock(mutex_);
  const Instant now = RealNow();
  for (const auto& [key, change] : watches_.ReadChanges()) {
    Target& target = targets_.at(key);
    // At the top level any new file may be a link that leads elsewhere.
    target.reshaped |= change == InotifyWatches::Change::kShape || reach_ == Reach::kTopLevel;
    target.first_change = target.first_change.value_or(now);
    target.due = std::min(now + kQuietTime, *target.first_change + kLongestDelay);
  }
}

// Watches are placed before the key is woken, so whatever they missed is there when it looks.
std::vector<resource::Key> FolderWatcher::TakeDue() {
  const std::scoped_lock lock(mutex_);
  const Instant now = RealNow();
  std::vector<resource::Key> changed;
  for (auto& [key, target] : targets_) {
    if (!target.due || *target.due > now) continue;
    if (target.fingerprint && *target.fingerprint == Fingerprint(target.path, reach_)) {
      target.due = RealNow() + kLongestDelay;
      continue;
    }
    target.due = target.first_change = std::nullopt;
    if (std::exchange(target.reshaped, false) || target.fingerprint) Place(key, target);
    changed.push_back(key);
  }
  return changed;
}

}  // namespace weft::controller
