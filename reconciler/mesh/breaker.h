#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>

#include "base/clock.h"
#include "mesh/path.h"
#include "metrics/metrics.h"

namespace weft::mesh {

// Keeps callers that go on point-reading an absent path away from the store. Thread-safe.
class Breaker {
 public:
  static constexpr Duration kFirstWindow = std::chrono::seconds(2);
  static constexpr Duration kLongestWindow = std::chrono::minutes(5);
  static constexpr std::size_t kMaxPaths = 100'000;

  using Attempt = metrics::BreakerMetrics::Attempt;
  // A refusal or a failure is kUnknown: it says nothing about the path.
  enum class Finding { kPresent, kMissing, kUnknown };

  Breaker(const Clock& clock, metrics::BreakerMetrics metrics);

  // Calls `probe`, unless the path's window is open. When a window has passed, one caller probes and the
  // others wait to learn whether they still need to.
  void Guard(const Path& path, Attempt attempt, const std::function<Finding()>& probe);

  // Forgets a path's misses, those of probes that are still under way included.
  void Clear(const Path& path);
  void ClearAll();

  [[nodiscard]] bool IsWindowOpen(const Path& path) const;
  [[nodiscard]] std::size_t size() const;

 private:
  struct Entry {
    Path path;
    std::int64_t misses = 0;
    Instant closes;
    bool probing = false;
  };
  using Entries = std::list<Entry>;

  Entry* Lookup(const Path& path) const;
  void Erase(const Path& path);
  std::uint64_t& ClearsOf(const Path& path) { return clears_[std::hash<Path>()(path) % clears_.size()]; }
  // Gives the number of misses in a row, or 0 when this one fell into an open window.
  std::int64_t CountMiss(const Path& path);

  const Clock& clock_;
  metrics::BreakerMetrics metrics_;
  mutable std::mutex mutex_;
  std::condition_variable probed_;
  Entries entries_;  // By their latest miss, oldest first.
  std::unordered_map<std::reference_wrapper<const Path>, Entries::iterator, std::hash<Path>,
                     std::equal_to<Path>>
      by_path_;
  // Tells a probe that its path was written meanwhile. Paths share counters, which at worst spares a window.
  std::array<std::uint64_t, 4096> clears_{};
  std::shared_ptr<void> gauge_;
};

}  // namespace weft::mesh
