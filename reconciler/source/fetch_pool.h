#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "base/clock.h"

namespace weft::source {

struct FetchLimits {
  // How many young jobs run at once. An older job is taken to be waiting for its server, and stops counting.
  std::size_t young_jobs = 8;
  Duration youth = std::chrono::milliseconds(250);
  // A job that is slow for want of a processor stays young, for up to this long. More jobs would only slow it
  // further.
  Duration longest_youth = std::chrono::seconds(10);
};

// Runs blocking fetches off the reconciler's workers. Many that are due together start a few at a time, and
// hung ones keep no other from running. It has no threads while it has no jobs. Thread-safe.
class FetchPool {
  struct Job;
  struct State;

 public:
  // Dropping or replacing it cancels its job, without waiting: a queued job never runs, and a running one is
  // asked to stop. So a job has to own whatever does not outlive the pool. A handle may outlive the pool.
  class Handle {
   public:
    Handle() = default;
    Handle(Handle&&) noexcept = default;
    Handle& operator=(Handle&& other) noexcept;
    ~Handle();

   private:
    friend class FetchPool;
    explicit Handle(std::stop_source stop) : stop_(std::move(stop)) {}
    std::stop_source stop_{std::nostopstate};
  };

  explicit FetchPool(FetchLimits limits = {});
  // Stops every job, and waits for those that run.
  ~FetchPool();

  // Urgent jobs have places of their own, so that no queue of other jobs delays them. Within a queue the
  // servers take turns, so that many jobs for one that hangs do not stand before a job for another.
  [[nodiscard]] Handle Submit(std::function<void(std::stop_token)> job, bool urgent, std::string server);

 private:
  std::unique_ptr<State> state_;
};

}  // namespace weft::source
