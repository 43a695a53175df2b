#include "mesh/change_feed.h"

#include <algorithm>

#include "base/log.h"
#include "base/pause.h"

namespace weft::mesh {
namespace {

constexpr std::chrono::milliseconds kFirstFeedRetry(10);
constexpr std::chrono::milliseconds kLongestFeedRetry(500);

Result<Position> HeadOf(Store& store) {
  const auto snapshot = store.Read();
  if (!snapshot) return Fail(snapshot);
  return (*snapshot)->Head();
}

// The head of the log, once the store gives it; nullopt when stopped first.
std::optional<Position> AwaitStore(Store& store, std::chrono::milliseconds& pause,
                                   const std::stop_token& stop) {
  while (Pause(pause, stop)) {
    pause = std::min(pause * 2, kLongestFeedRetry);
    if (const auto head = HeadOf(store)) return *head;
  }
  return std::nullopt;
}

}  // namespace

ChangeFeed::ChangeFeed(Store& store)
    : store_(store),
      thread_([this, head = HeadOf(store)](const std::stop_token& stop) { Follow(head, stop); }) {}

void ChangeFeed::Follow(Result<Position> position, const std::stop_token& stop) {
  auto pause = kFirstFeedRetry;
  while (true) {
    const auto page = position ? store_.AwaitChanges(*position, stop) : Fail(position);
    if (stop.stop_requested()) return;
    if (!page) {
      log::Warning("the change feed is interrupted", {{"error", page.error().message}});
      lost_.Notify();
      const auto head = AwaitStore(store_, pause, stop);
      if (!head) return;
      // What was committed meanwhile is still delivered, if the log has it.
      position = std::min(position.value_or(*head), *head);
      log::Info("the change feed is back");
      lost_.Notify();
      continue;
    }
    pause = kFirstFeedRetry;
    if (page->resume_at) {
      position = *page->resume_at;
      lost_.Notify();
    }
    for (const ChangeSet& entry : page->entries) {
      changes_.Notify(entry);
      position = entry.position;
    }
  }
}

}  // namespace weft::mesh
