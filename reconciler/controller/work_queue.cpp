#include "controller/work_queue.h"

#include <algorithm>

namespace weft::controller {

bool WorkQueue::Add(const resource::Key& key, Instant now) {
  if (!wanted_.emplace(key, now).second) return false;
  SetTimer(key, std::nullopt);
  pending_.erase(key);
  if (!running_.contains(key)) queue_.push_back(key);
  return true;
}

std::size_t WorkQueue::AddDue(Instant now) {
  std::size_t added = 0;
  for (; !timers_in_order_.empty() && timers_in_order_.begin()->first <= now; ++added) {
    const auto [due, key] = *timers_in_order_.begin();
    Add(key, due);
  }
  return added;
}

std::optional<WorkQueue::Item> WorkQueue::Take(Instant now) {
  if (queue_.empty()) return std::nullopt;
  auto entry = wanted_.extract(queue_.front());
  queue_.pop_front();
  running_.emplace(entry.key(), now);
  return Item{std::move(entry.key()), now - entry.mapped()};
}

void WorkQueue::Finish(const resource::Key& key, const resource::Next& next, Instant now) {
  ++finished_;
  running_.erase(key);
  const bool pending = std::holds_alternative<resource::Pending>(next);
  std::optional<Instant> due;
  if (std::holds_alternative<resource::Retry>(next)) {
    due = now + BackOff(key);
  } else if (!pending) {
    backoffs_.erase(key);
  }
  if (const auto* later = std::get_if<resource::RunAfter>(&next)) due = now + later->delay;

  if (wanted_.contains(key)) {
    queue_.push_back(key);
  } else if (pending) {
    pending_.insert(key);
  } else {
    SetTimer(key, due);
  }
}

std::optional<Instant> WorkQueue::NextTimer() const {
  if (timers_in_order_.empty()) return std::nullopt;
  return timers_in_order_.begin()->first;
}

metrics::LoopMetrics::Load WorkQueue::Load(Instant now) const {
  metrics::LoopMetrics::Load load{.queued = queue_.size()};
  for (const auto& [key, since] : running_) {
    load.longest_running = std::max(load.longest_running, now - since);
    load.all_running += now - since;
  }
  return load;
}

void WorkQueue::SetTimer(const resource::Key& key, std::optional<Instant> due) {
  if (const auto old = timers_.extract(key)) timers_in_order_.erase({old.mapped(), key});
  if (!due) return;
  timers_.emplace(key, *due);
  timers_in_order_.emplace(*due, key);
}

Duration WorkQueue::BackOff(const resource::Key& key) {
  Duration& backoff = backoffs_[key];
  backoff = std::clamp(backoff * 2, kFirstBackoff, kLongestBackoff);
  return backoff - Duration(std::uniform_int_distribution<Duration::rep>(0, backoff.count() / 5)(jitter_));
}

}  // namespace weft::controller
