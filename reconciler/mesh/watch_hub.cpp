#include "mesh/watch_hub.h"

#include <fmt/format.h>

#include <unordered_set>

namespace weft::mesh {
namespace {

std::unordered_set<Path> PartitionsOf(const ChangeSet& changes) {
  std::unordered_set<Path> partitions;
  const Path* previous = nullptr;
  for (const Change& change : changes.changes) {
    if (!previous || !change.path.IsWithin(*previous))
      previous = &*partitions.insert(change.path.Partition()).first;
  }
  return partitions;
}

void LeaveGap(WatchHub::Inbox& inbox) {
  inbox.waiting = {.gap = true};
  inbox.changes = 0;
  inbox.filled.notify_one();
}

}  // namespace

Result<std::shared_ptr<WatchHub::Inbox>> WatchHub::Join(const Path& partition) {
  const std::scoped_lock lock(mutex_);
  if (inboxes_.size() == kMaxWatches) {
    return Fail(kTooManyWatches, fmt::format("this process already serves {} watches", kMaxWatches));
  }
  const auto inbox = inboxes_.emplace(inboxes_.end());
  inbox->partition = partition;
  return std::shared_ptr<Inbox>(&*inbox, [this, inbox](Inbox*) {
    const std::scoped_lock leaving(mutex_);
    inboxes_.erase(inbox);
  });
}

WatchHub::Delivery WatchHub::Take(Inbox& inbox, Duration patience, std::optional<Position> awaited,
                                  const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  inbox.awaited = awaited;
  inbox.filled.wait_for(lock, stop, patience, [&] {
    return inbox.waiting.gap || !inbox.waiting.commits.empty() || (awaited && through_ >= *awaited);
  });
  inbox.changes = 0;
  inbox.waiting.through = through_;
  return std::exchange(inbox.waiting, {});
}

void WatchHub::Publish(const ChangeSet& changes) {
  const std::scoped_lock lock(mutex_);
  through_ = changes.position;
  if (inboxes_.empty()) return;
  const auto partitions = PartitionsOf(changes);
  std::shared_ptr<const ChangeSet> shared;
  for (Inbox& inbox : inboxes_) {
    if (inbox.awaited) inbox.filled.notify_one();
    if (!partitions.contains(inbox.partition)) continue;
    // The snapshot that follows a gap is read after this commit, so it includes it.
    if (inbox.waiting.gap || inbox.waiting.commits.size() == kMaxQueuedCommits ||
        inbox.changes > kMaxQueuedChanges) {
      LeaveGap(inbox);
      continue;
    }
    if (!shared) shared = std::make_shared<ChangeSet>(changes);
    inbox.waiting.commits.push_back(shared);
    inbox.changes += changes.changes.size();
    inbox.filled.notify_one();
  }
}

void WatchHub::PublishGap() {
  const std::scoped_lock lock(mutex_);
  through_ = 0;
  for (Inbox& inbox : inboxes_) LeaveGap(inbox);
}

}  // namespace weft::mesh
