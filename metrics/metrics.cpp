#include "metrics/metrics.h"

#include <prometheus/text_serializer.h>

#include <array>
#include <sstream>
#include <utility>

#include "metrics/families.h"
#include "metrics/process_series.h"

namespace weft::metrics {
namespace {

using prometheus::Labels;
using std::string;

constexpr std::array kOperations = {"import", "action", "api"};
constexpr std::array kAttempts = {"read", "update"};
constexpr std::array kLoopResults = {"success", "error", "requeue", "requeue_after"};

double InSeconds(Elapsed elapsed) { return std::chrono::duration<double>(elapsed).count(); }

Labels Label(const char* name, std::string_view value) { return {{name, string(value)}}; }

Labels ActionLabels(std::string_view action, std::string_view phase) {
  return {{"action", string(action)}, {"phase", string(phase)}};
}

Labels QueueLabels(std::string_view loop) { return {{"controller", string(loop)}, {"name", string(loop)}}; }

// A counter that first appears at 1 shows no increase, so its first event would be in no graph or alert.
void StartAtZero(Families& families) {
  for (const char* attempt : kAttempts) families.fast_fails.Add(Label("operation", attempt));
  for (const char* phase : {"fetch", "read", "plan", "probe", "write", "prune", "commit"}) {
    families.phases.Add(Label("phase", phase));
  }
  for (const char* action : {"Provision", "Roll", "Restart", "Suspend", "Reactivate", "Teardown"}) {
    for (const char* phase : {"Pending", "Running"}) families.active_actions.Add(ActionLabels(action, phase));
    for (const char* phase : {"Succeeded", "Refused", "Failed"}) {
      families.actions.Add(ActionLabels(action, phase));
      families.action_times.Add(ActionLabels(action, phase));
    }
  }
  for (const char* result : {"Found", "NoRecord", "AmbiguousRecord", "RecordUnreadable", "IndexUnanswered"}) {
    families.resolutions.Add(Label("result", result));
  }
}

}  // namespace

void RefusalMetrics::Count(Operation operation, std::string_view reason) const {
  families_->refusals
      .Add({{"operation", kOperations[std::to_underlying(operation)]}, {"reason", string(reason)}})
      .Increment();
}

void BreakerMetrics::WindowOpened(Elapsed length) const {
  families_->windows.Increment();
  families_->window_length.Observe(InSeconds(length));
}

void BreakerMetrics::Reset() const { families_->resets.Increment(); }

void BreakerMetrics::FastFailed(Attempt attempt) const {
  families_->fast_fails.Add(Label("operation", kAttempts[std::to_underlying(attempt)])).Increment();
}

std::shared_ptr<void> BreakerMetrics::ReportOpenWindows(std::function<std::int64_t()> count) const {
  return families_->samplers.Add([&gauge = families_->open_windows, count = std::move(count)] {
    gauge.Set(static_cast<double>(count()));
  });
}

void ImportMetrics::SetStanding(Source source, const Standing& standing) const {
  families_->sources.SetStanding(source, standing);
}

void ImportMetrics::CountPass(Source source, const Pass& pass) const {
  families_->sources.CountPass(source, pass);
}

void ImportMetrics::ObservePhase(std::string_view phase, Elapsed elapsed) const {
  families_->phases.Add(Label("phase", phase)).Observe(InSeconds(elapsed));
}

void ImportMetrics::Forget(Source source) const { families_->sources.Forget(source); }

void ActionMetrics::Finished(std::string_view action, std::string_view phase, Elapsed elapsed) const {
  families_->actions.Add(ActionLabels(action, phase)).Increment();
  families_->action_times.Add(ActionLabels(action, phase)).Observe(InSeconds(elapsed));
}

void ActionMetrics::AddActive(std::string_view action, std::string_view phase, int delta) const {
  auto& gauge = families_->active_actions.Add(ActionLabels(action, phase));
  // Some versions of the library ignore a negative increment.
  delta < 0 ? gauge.Decrement(-delta) : gauge.Increment(delta);
}

void ActionMetrics::Resolved(std::string_view result) const {
  families_->resolutions.Add(Label("result", result)).Increment();
}

void HttpMetrics::Observe(std::string_view route, int code, Elapsed elapsed) const {
  families_->http_requests.Add({{"route", string(route)}, {"code", std::to_string(code)}})
      .Observe(InSeconds(elapsed));
}

void KubeMetrics::CountRequest(std::string_view method, std::string_view host, int code) const {
  const string answer = code == 0 ? "<error>" : std::to_string(code);
  families_->kube_requests.Add({{"method", string(method)}, {"host", string(host)}, {"code", answer}})
      .Increment();
}

void KubeMetrics::SetLeader(std::string_view lease, bool leading) const {
  families_->leader.Add(Label("name", lease)).Set(leading ? 1 : 0);
}

std::shared_ptr<void> LoopMetrics::Report(std::string_view loop, std::function<Load()> load) const {
  Families& families = *families_;
  const Labels controller = Label("controller", loop);
  const Labels queue = QueueLabels(loop);
  for (const char* result : kLoopResults) {
    families.reconciles.Add({{"controller", string(loop)}, {"result", result}});
  }
  families.reconcile_errors.Add(controller);
  families.reconcile_panics.Add(controller);
  families.reconcile_times.Add(controller);
  families.queue_adds.Add(queue);
  families.queue_retries.Add(queue);
  families.queue_waits.Add(queue);
  families.work_times.Add(queue);
  return families.samplers.Add([&families, queue, load = std::move(load)] {
    const Load now = load();
    families.queue_depth.Add(queue).Set(static_cast<double>(now.queued));
    families.longest_running.Add(queue).Set(InSeconds(now.longest_running));
    families.all_running.Add(queue).Set(InSeconds(now.all_running));
  });
}

void LoopMetrics::Queued(std::string_view loop, std::size_t keys) const {
  families_->queue_adds.Add(QueueLabels(loop)).Increment(static_cast<double>(keys));
}

void LoopMetrics::Dequeued(std::string_view loop, Elapsed waited) const {
  families_->queue_waits.Add(QueueLabels(loop)).Observe(InSeconds(waited));
}

void LoopMetrics::Reconciled(std::string_view loop, Result result, Elapsed elapsed) const {
  families_->reconciles
      .Add({{"controller", string(loop)}, {"result", kLoopResults[std::to_underlying(result)]}})
      .Increment();
  if (result == Result::kError) families_->reconcile_errors.Add(Label("controller", loop)).Increment();
  families_->reconcile_times.Add(Label("controller", loop)).Observe(InSeconds(elapsed));
  families_->work_times.Add(QueueLabels(loop)).Observe(InSeconds(elapsed));
}

void LoopMetrics::Retried(std::string_view loop) const {
  families_->queue_retries.Add(QueueLabels(loop)).Increment();
}

void LoopMetrics::Panicked(std::string_view loop) const {
  families_->reconcile_panics.Add(Label("controller", loop)).Increment();
}

Registry::Registry(std::string_view version) : families_(std::make_unique<Families>()) {
  families_->build_info.Add(Label("version", version)).Set(1);
  StartAtZero(*families_);
}

Registry::~Registry() = default;

std::string Registry::Scrape() const {
  families_->samplers.Run();
  std::ostringstream out;
  families_->sources.Write(out);
  prometheus::TextSerializer().Serialize(out, families_->registry.Collect());
  prometheus::TextSerializer().Serialize(out, CollectProcessSeries());
  return std::move(out).str();
}

}  // namespace weft::metrics
