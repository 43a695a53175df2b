#include "apps/dwells.h"

#include "base/log.h"

namespace weft::apps {

Dwells::Dwells(Tiles& tiles, const Clock& clock, Duration length)
    : tiles_(tiles), clock_(clock), length_(length), thread_([this](const std::stop_token& stop) {
        const std::stop_callback forward(stop, [this] { stop_.request_stop(); });
        SettleAsTheyEnd(stop);
      }) {}

void Dwells::Open(Visit visit) {
  const std::scoped_lock lock(mutex_);
  const Instant now = clock_.Now();
  const auto [latest, is_first] = latest_.try_emplace({visit.viewer.name, visit.page.Partition()});
  // One that has ended and only waits for a busy store still counts.
  if (!is_first && now < latest->second->ends) {
    if (latest->second->visit.page == visit.page) return;
    dwells_.erase(latest->second);
  }
  latest->second = dwells_.insert(dwells_.end(), {std::move(visit), now + length_});
  opened_.notify_one();
}

std::optional<Visit> Dwells::TakeEnded() {
  const std::scoped_lock lock(mutex_);
  if (stop_.stop_requested() || dwells_.empty() || clock_.Now() < dwells_.front().ends) return std::nullopt;
  Visit visit = std::move(dwells_.front().visit);
  const auto latest = latest_.find({visit.viewer.name, visit.page.Partition()});
  if (latest->second == dwells_.begin()) latest_.erase(latest);
  dwells_.pop_front();
  return visit;
}

void Dwells::Settle() {
  const std::scoped_lock lock(settling_);
  while (const auto visit = TakeEnded()) {
    const auto recorded = tiles_.Record(*visit, stop_.get_token());
    if (!recorded && recorded.error().reason != kCancelled) {
      log::Warning("a visit was not recorded",
                   {{"page", visit->page.str()}, {"error", recorded.error().message}});
    }
  }
}

void Dwells::SettleAsTheyEnd(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    if (!opened_.wait(lock, stop, [this] { return !dwells_.empty(); })) return;
    // All dwells are equally long, so no later one can end before this.
    opened_.wait_for(lock, stop, dwells_.front().ends - clock_.Now(), [] { return false; });
    lock.unlock();
    Settle();
  }
}

}  // namespace weft::apps
