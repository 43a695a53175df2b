#include "controller/loop.h"

#include <exception>
#include <random>
#include <utility>

#include "base/log.h"

namespace weft::controller {

Loop::Workers::Workers(Loop& loop, resource::Reconciler& reconciler) {
  for (int i = 0; i < loop.workers_; ++i) {
    threads_.emplace_back([&loop, &reconciler](const std::stop_token& stop) { loop.Work(reconciler, stop); });
  }
}

void Loop::Workers::RequestStop() const {
  for (std::jthread& thread : threads_) thread.request_stop();
}

Loop::Loop(std::string name, int workers, const Clock& clock, metrics::LoopMetrics metrics)
    : name_(std::move(name)),
      workers_(workers),
      clock_(clock),
      metrics_(metrics),
      queue_(std::random_device()()),
      load_report_(metrics_.Report(name_, [this] {
        const std::scoped_lock lock(mutex_);
        return queue_.Load(clock_.Now());
      })) {}

void Loop::Wake(const resource::Key& key) {
  const std::scoped_lock lock(mutex_);
  if (!queue_.Add(key, clock_.Now())) return;
  metrics_.Queued(name_, 1);
  changed_.notify_all();
}

resource::Wake Loop::Waker() {
  return [this](const resource::Key& key) { Wake(key); };
}

Activity Loop::activity() const {
  const std::scoped_lock lock(mutex_);
  return queue_.activity();
}

void Loop::Work(resource::Reconciler& reconciler, const std::stop_token& stop) {
  while (const auto item = AwaitItem(stop)) {
    metrics_.Dequeued(name_, item->waited);
    const Instant start = clock_.Now();
    const resource::Next next = Reconcile(reconciler, item->key, stop);
    // Being cut short by a shutdown is no failure.
    if (!stop.stop_requested()) Report(item->key, next, clock_.Now() - start);
    const std::scoped_lock lock(mutex_);
    queue_.Finish(item->key, next, clock_.Now());
    changed_.notify_all();
  }
}

std::optional<WorkQueue::Item> Loop::AwaitItem(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const Instant now = clock_.Now();
    if (const std::size_t due = queue_.AddDue(now)) metrics_.Queued(name_, due);
    if (auto item = queue_.Take(now)) return item;
    const auto timer = queue_.NextTimer();
    const auto outdated = [&] { return queue_.activity().queued > 0 || queue_.NextTimer() != timer; };
    if (timer) {
      changed_.wait_for(lock, stop, *timer - now, outdated);
    } else {
      changed_.wait(lock, stop, outdated);
    }
  }
  return std::nullopt;
}

resource::Next Loop::Reconcile(resource::Reconciler& reconciler, const resource::Key& key,
                               const std::stop_token& stop) const {
  std::string what = "unknown exception";
  try {
    return reconciler.Reconcile(key, stop);
  } catch (const std::exception& exception) {
    what = exception.what();
  } catch (...) {
  }
  metrics_.Panicked(name_);
  return resource::Retry{{kInternalError, std::move(what)}};
}

void Loop::Report(const resource::Key& key, const resource::Next& next, Duration elapsed) const {
  using enum metrics::LoopMetrics::Result;
  const auto failed = [&](std::string_view message, const Error& error) {
    log::Warning(message, {{"controller", name_},
                           {"resource", key.str()},
                           {"reason", error.reason.name()},
                           {"error", error.message}});
    return kError;
  };
  const Overloaded result{
      [](const resource::Done&) { return kSuccess; }, [](const resource::RunAfter&) { return kRequeueAfter; },
      [](const resource::Pending&) { return kRequeue; },
      [&](const resource::Stalled& stalled) { return failed("stalled until it is changed", stalled.error); },
      [&](const resource::Retry& retry) {
        metrics_.Retried(name_);
        return failed("failed, and will be retried", retry.error);
      }};
  metrics_.Reconciled(name_, std::visit(result, next), elapsed);
}

}  // namespace weft::controller
