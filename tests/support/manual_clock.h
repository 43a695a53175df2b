#pragma once

#include <atomic>

#include "base/clock.h"

namespace weft::test {

class ManualClock final : public Clock {
 public:
  [[nodiscard]] Instant Now() const override { return Instant(std::chrono::hours(1) + elapsed_.load()); }
  [[nodiscard]] WallTime WallNow() const override {
    return std::chrono::sys_days(std::chrono::year(2027) / 1 / 1) +
           std::chrono::floor<std::chrono::microseconds>(elapsed_.load());
  }
  void Advance(Duration by) { elapsed_ = elapsed_.load() + by; }

 private:
  std::atomic<Duration> elapsed_{};
};

}  // namespace weft::test
