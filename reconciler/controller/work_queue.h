#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <utility>

#include "base/clock.h"
#include "metrics/metrics.h"
#include "resource/key.h"
#include "resource/reconciler.h"

namespace weft::controller {

// The wait after a failure doubles from the first to the longest, less up to a fifth as jitter. The longest
// is a source's default interval, so that failing never makes it slower to notice a fix.
inline constexpr Duration kFirstBackoff = std::chrono::milliseconds(500);
inline constexpr Duration kLongestBackoff = std::chrono::minutes(1);

// What a loop has in hand, timers aside.
struct Activity {
  std::size_t queued = 0;
  std::size_t running = 0;
  std::size_t pending = 0;  // Keys whose last answer was Pending, and that have not been woken since.
  // Reconciles so far. If it is the same in two idle readings, nothing ran between.
  std::uint64_t finished = 0;

  [[nodiscard]] bool idle() const { return queued == 0 && running == 0; }
  bool operator==(const Activity&) const = default;
};

// Decides which key runs next. First in, first out; a key is in the queue at most once, and is never handed
// out while it runs. It has no threads, locks or clock: Loop adds those.
class WorkQueue {
 public:
  struct Item {
    resource::Key key;
    Duration waited;
  };

  explicit WorkQueue(std::uint32_t seed) : jitter_(seed) {}

  // Whether that asks for a run which was not asked for already. A running key runs again afterwards.
  bool Add(const resource::Key& key, Instant now);
  // Adds the keys whose timers have run out, and gives their number.
  std::size_t AddDue(Instant now);
  // The key runs until Finish.
  std::optional<Item> Take(Instant now);
  void Finish(const resource::Key& key, const resource::Next& next, Instant now);

  [[nodiscard]] std::optional<Instant> NextTimer() const;
  [[nodiscard]] Activity activity() const {
    return {queue_.size(), running_.size(), pending_.size(), finished_};
  }
  [[nodiscard]] metrics::LoopMetrics::Load Load(Instant now) const;

 private:
  void SetTimer(const resource::Key& key, std::optional<Instant> due);
  Duration BackOff(const resource::Key& key);

  std::deque<resource::Key> queue_;
  std::map<resource::Key, Instant> wanted_;  // Those in the queue, and those that join it when they finish.
  std::map<resource::Key, Instant> running_;
  std::set<resource::Key> pending_;
  std::map<resource::Key, Instant> timers_;
  std::set<std::pair<Instant, resource::Key>> timers_in_order_;
  std::map<resource::Key, Duration> backoffs_;
  std::uint64_t finished_ = 0;
  std::minstd_rand jitter_;
};

}  // namespace weft::controller
