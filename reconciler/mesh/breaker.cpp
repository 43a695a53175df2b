#include "mesh/breaker.h"

#include <algorithm>

#include "base/log.h"

namespace weft::mesh {
namespace {

constexpr std::int64_t kMissesBeforeWarning = 5;

Duration WindowAfter(std::int64_t misses) {
  const auto doublings = std::min<std::int64_t>(misses - 1, 16);
  return std::min(Breaker::kFirstWindow * (1 << doublings), Breaker::kLongestWindow);
}

}  // namespace

Breaker::Breaker(const Clock& clock, metrics::BreakerMetrics metrics) : clock_(clock), metrics_(metrics) {
  gauge_ = metrics_.ReportOpenWindows([this] {
    const std::scoped_lock lock(mutex_);
    return std::ranges::count_if(entries_,
                                 [now = clock_.Now()](const Entry& entry) { return now < entry.closes; });
  });
}

void Breaker::Guard(const Path& path, Attempt attempt, const std::function<Finding()>& probe) {
  std::unique_lock lock(mutex_);
  Entry* entry = nullptr;
  probed_.wait(lock, [&] { return !(entry = Lookup(path)) || !entry->probing; });
  if (entry && clock_.Now() < entry->closes) {
    lock.unlock();
    return metrics_.FastFailed(attempt);
  }
  const bool shared = entry != nullptr;
  if (shared) entry->probing = true;
  const std::uint64_t clears = ClearsOf(path);
  lock.unlock();

  const Finding finding = probe();
  if (!shared && finding != Finding::kMissing) return;

  lock.lock();
  if (shared && (entry = Lookup(path))) entry->probing = false;
  if (finding == Finding::kPresent) Erase(path);
  const std::int64_t misses = finding == Finding::kMissing && clears == ClearsOf(path) ? CountMiss(path) : 0;
  lock.unlock();
  probed_.notify_all();

  if (misses > 0) metrics_.WindowOpened(WindowAfter(misses));
  if (misses == kMissesBeforeWarning) {
    log::Warning("a node that does not exist keeps being point-read; ask a query whether it exists instead",
                 {{"path", path.str()}, {"misses", misses}});
  }
}

std::int64_t Breaker::CountMiss(const Path& path) {
  const Instant now = clock_.Now();
  if (const auto found = by_path_.find(path); found != by_path_.end()) {
    if (now < found->second->closes) return 0;
    entries_.splice(entries_.end(), entries_, found->second);
  } else {
    if (entries_.size() == kMaxPaths) Erase(entries_.front().path);
    const auto added = entries_.insert(entries_.end(), {.path = path});
    by_path_.emplace(added->path, added);
  }
  Entry& entry = entries_.back();
  entry.closes = now + WindowAfter(++entry.misses);
  return entry.misses;
}

void Breaker::Clear(const Path& path) {
  std::unique_lock lock(mutex_);
  ++ClearsOf(path);
  if (!Lookup(path)) return;
  Erase(path);
  lock.unlock();
  probed_.notify_all();
  metrics_.Reset();
}

void Breaker::ClearAll() {
  std::unique_lock lock(mutex_);
  for (std::uint64_t& clears : clears_) ++clears;
  by_path_.clear();
  const Entries cleared = std::exchange(entries_, {});
  lock.unlock();
  probed_.notify_all();
  std::ranges::for_each(cleared, [this](const Entry&) { metrics_.Reset(); });
}

bool Breaker::IsWindowOpen(const Path& path) const {
  const std::scoped_lock lock(mutex_);
  const Entry* entry = Lookup(path);
  return entry && clock_.Now() < entry->closes;
}

std::size_t Breaker::size() const {
  const std::scoped_lock lock(mutex_);
  return entries_.size();
}

Breaker::Entry* Breaker::Lookup(const Path& path) const {
  const auto found = by_path_.find(path);
  return found == by_path_.end() ? nullptr : &*found->second;
}

void Breaker::Erase(const Path& path) {
  if (const auto taken = by_path_.extract(path)) entries_.erase(taken.mapped());
}

}  // namespace weft::mesh
