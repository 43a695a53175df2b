#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "base/clock.h"
#include "controller/work_queue.h"
#include "metrics/metrics.h"
#include "resource/reconciler.h"

namespace weft::controller {

// Runs a reconciler on the keys that are woken, and logs its Retry and Stalled answers.
//
//   Loop loop("syncsource", 4, clock, registry.For<metrics::LoopMetrics>());
//   MyReconciler reconciler(loop.Waker());
//   const auto workers = loop.Start(reconciler);  // Declared last, so stopped first.
class Loop {
 public:
  // The threads of a started loop. Destroying it stops them, through the token that Reconcile gets, and
  // waits.
  class Workers {
   public:
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;
    ~Workers() { RequestStop(); }
    // Does not wait, so that several loops can wind down side by side.
    void RequestStop() const;

   private:
    friend Loop;
    Workers(Loop& loop, resource::Reconciler& reconciler);
    mutable std::vector<std::jthread> threads_;
  };

  // `name` labels the metrics and logs.
  Loop(std::string name, int workers, const Clock& clock, metrics::LoopMetrics metrics);

  // Keys that are woken while the loop is not started wait in the queue.
  void Wake(const resource::Key& key);
  // Wake as a callback, good for as long as the loop lives.
  [[nodiscard]] resource::Wake Waker();

  [[nodiscard]] Workers Start(resource::Reconciler& reconciler) { return {*this, reconciler}; }

  [[nodiscard]] Activity activity() const;

 private:
  void Work(resource::Reconciler& reconciler, const std::stop_token& stop);
  std::optional<WorkQueue::Item> AwaitItem(const std::stop_token& stop);
  resource::Next Reconcile(resource::Reconciler& reconciler, const resource::Key& key,
                           const std::stop_token& stop) const;
  void Report(const resource::Key& key, const resource::Next& next, Duration elapsed) const;

  const std::string name_;
  const int workers_;
  const Clock& clock_;
  const metrics::LoopMetrics metrics_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  WorkQueue queue_;
  std::shared_ptr<void> load_report_;
};

}  // namespace weft::controller
