#include "controller/cluster_mirror.h"

#include <utility>

#include "base/log.h"
#include "base/pause.h"

namespace weft::controller {
namespace {

constexpr auto kMirrorRetry = std::chrono::seconds(2);

}  // namespace

ClusterMirror::ClusterMirror(ClusterFeed& feed, StatusShelf shelf)
    : feed_(feed),
      shelf_(std::move(shelf)),
      subscription_(feed.OnStatus([this](const resource::Key& key) { Mark(key); })),
      copier_([this](std::stop_token stop) { Run(stop); }) {}

void ClusterMirror::Mark(const resource::Key& key) {
  const std::scoped_lock lock(mutex_);
  stale_.insert(key);
  marked_.notify_one();
}

Result<> ClusterMirror::MarkAll() {
  const auto stored = shelf_.Load();
  if (!stored) return Fail(stored);
  for (const auto& [key, status] : *stored) Mark(key);
  for (const resource::Key& key : feed_.Keys()) Mark(key);
  return {};
}

Result<> ClusterMirror::Copy(const resource::Key& key, std::stop_token stop) const {
  if (const auto manifest = feed_.Find(key)) {
    return manifest->status ? shelf_.Save(key, *manifest->status, stop) : shelf_.Drop(key, stop);
  }
  const auto gone = feed_.IsGone(key, stop);
  if (!gone) return Fail(gone);
  return *gone ? shelf_.Drop(key, stop) : Result<>();
}

void ClusterMirror::Run(std::stop_token stop) {
  while (!MarkAll()) {
    if (!Pause(kMirrorRetry, stop)) return;
  }
  for (bool warned = false; !stop.stop_requested();) {
    std::unique_lock lock(mutex_);
    marked_.wait(lock, stop, [&] { return !stale_.empty(); });
    const auto keys = std::exchange(stale_, {});
    lock.unlock();
    Result<> fault;
    for (const resource::Key& key : keys) {
      auto copied = Copy(key, stop);
      if (stop.stop_requested()) return;
      if (copied) continue;
      Mark(key);
      fault = std::move(copied);
    }
    if (!fault && !warned)
      log::Warning("cannot copy status to the store", {{"error", fault.error().message}});
    warned = !fault;
    if (!fault) Pause(kMirrorRetry, stop);
  }
}

}  // namespace weft::controller
