#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "metrics/metrics.h"
#include "metrics/source_series.h"

namespace weft::metrics {

using Counters = prometheus::Family<prometheus::Counter>;
using Gauges = prometheus::Family<prometheus::Gauge>;

// A family of histograms of durations, with its buckets.
class Timings {
 public:
  Timings(prometheus::Family<prometheus::Histogram>& family, prometheus::Histogram::BucketBoundaries seconds)
      : family_(family), seconds_(std::move(seconds)) {}

  prometheus::Histogram& Add(const prometheus::Labels& labels) { return family_.Add(labels, seconds_); }

 private:
  prometheus::Family<prometheus::Histogram>& family_;
  prometheus::Histogram::BucketBoundaries seconds_;
};

// Sets gauges just before a scrape reads them.
class Samplers {
 public:
  // Once the handle is gone, `sample` is not running and will not run again.
  [[nodiscard]] std::shared_ptr<void> Add(std::function<void()> sample);
  void Run();

 private:
  std::mutex mutex_;
  std::list<std::function<void()>> samplers_;
};

// Every metric but those of a source and of the process. Private to the exporter.
struct Families {
  prometheus::Registry registry;
  Samplers samplers;
  SourceSeries sources;

  Gauges& build_info = Gauge("weft_build_info", "Always 1, labelled with the version.");
  Counters& refusals = Counter("weft_refusals_total", "Files, actions and API writes that were refused.");

  prometheus::Gauge& open_windows =
      Gauge("weft_breaker_open_windows", "Absent paths whose breaker window is open.").Add({});
  prometheus::Counter& windows = Counter("weft_breaker_windows_total", "Breaker windows opened.").Add({});
  prometheus::Histogram& window_length =
      Timing("weft_breaker_window_seconds", "Length of each breaker window.", {2, 4, 8, 16, 32, 64, 128, 256})
          .Add({});
  prometheus::Counter& resets =
      Counter("weft_breaker_resets_total", "Breaker entries cleared because their node appeared.").Add({});
  Counters& fast_fails =
      Counter("weft_breaker_fast_fails_total", "Requests answered from an open window, without the store.");

  Timings phases = Timing("weft_import_phase_duration_seconds", "Time spent in each phase of a pass.");

  Counters& actions = Counter("weft_actions_total", "Instance actions that finished.");
  Gauges& active_actions = Gauge("weft_actions_active", "Instance actions that have not finished.");
  Timings action_times = Timing("weft_action_duration_seconds", "Time that finished instance actions took.",
                                {1, 5, 15, 60, 180, 600, 1800});
  Counters& resolutions = Counter("weft_record_resolutions_total", "Searches for a deployment record.");

  Timings http_requests = Timing("weft_http_request_duration_seconds", "Time to answer an API request.",
                                 {0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10});

  Counters& kube_requests = Counter("rest_client_requests_total", "Requests to the Kubernetes API server.");
  Gauges& leader = Gauge("leader_election_master_status", "1 while this replica holds the lease.");

  Counters& reconciles = Counter("controller_runtime_reconcile_total", "Reconciles, by result.");
  Counters& reconcile_errors =
      Counter("controller_runtime_reconcile_errors_total", "Reconciles that failed.");
  Counters& reconcile_panics =
      Counter("controller_runtime_reconcile_panics_total", "Reconciles that ended in an exception.");
  Timings reconcile_times = Timing("controller_runtime_reconcile_time_seconds", "Time that reconciles took.");
  Gauges& queue_depth = Gauge("workqueue_depth", "Keys that are waiting for a worker.");
  Counters& queue_adds = Counter("workqueue_adds_total", "Keys put on the queue.");
  Counters& queue_retries = Counter("workqueue_retries_total", "Keys that were told to back off.");
  Timings queue_waits = Timing("workqueue_queue_duration_seconds", "Time that keys waited for a worker.");
  Timings work_times = Timing("workqueue_work_duration_seconds", "Time that keys held a worker.");
  Gauges& longest_running =
      Gauge("workqueue_longest_running_processor_seconds", "Age of the oldest reconcile under way.");
  Gauges& all_running =
      Gauge("workqueue_unfinished_work_seconds", "Summed ages of the reconciles under way.");

 private:
  Counters& Counter(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }
  Gauges& Gauge(const std::string& name, const std::string& help) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
  }
  Timings Timing(const std::string& name, const std::string& help,
                 prometheus::Histogram::BucketBoundaries seconds = {0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5,
                                                                    10, 30, 120, 300}) {
    return {prometheus::BuildHistogram().Name(name).Help(help).Register(registry), std::move(seconds)};
  }
};

}  // namespace weft::metrics
