#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

// Each component takes its own class from here, and nothing else of the exporter. All are thread-safe.
// Label values come from closed sets in the code: none holds a node path, a revision or a user's text.
namespace weft::metrics {

using Elapsed = std::chrono::nanoseconds;
struct Families;

// What every component's class is built on.
class Component {
 public:
  explicit Component(Families& families) : families_(&families) {}

 protected:
  Families* families_;
};

enum class Operation { kImport, kAction, kApi };

class RefusalMetrics : public Component {
 public:
  using Component::Component;
  void Count(Operation operation, std::string_view reason) const;
};

class BreakerMetrics : public Component {
 public:
  using Component::Component;
  enum class Attempt { kRead, kUpdate };
  void WindowOpened(Elapsed length) const;
  void Reset() const;
  void FastFailed(Attempt attempt) const;
  // Windows close with time, so the gauge is read at each scrape, for as long as the returned handle lives.
  [[nodiscard]] std::shared_ptr<void> ReportOpenWindows(std::function<std::int64_t()> count) const;
};

struct Source {
  std::string_view ns;
  std::string_view name;
};

class ImportMetrics : public Component {
 public:
  using Component::Component;

  struct Standing {
    bool ready = false;
    std::string_view reason;  // Of the Ready condition.
    bool suspended = false;
    bool baseline_held = false;
    std::int64_t nodes = 0;
    std::int64_t blocked = 0;
    std::int64_t invalid = 0;
    std::int64_t preserved = 0;
    std::int64_t prune_held = 0;
    std::span<const std::int64_t> stages;  // Of the last pass that planned any.
    Elapsed interval{};                    // Tells a stale source from one that is seldom looked at.
  };
  struct Pass {
    std::string_view outcome;
    bool baseline_advanced = false;  // Otherwise held. Also sets the time of the last success.
    std::int64_t created = 0;
    std::int64_t updated = 0;
    std::int64_t unchanged = 0;
    std::int64_t pruned = 0;
    std::int64_t type_probes = 0;
  };

  void SetStanding(Source source, const Standing& standing) const;
  void CountPass(Source source, const Pass& pass) const;
  // The phases are fetch, read, plan, probe, write, prune and commit.
  void ObservePhase(std::string_view phase, Elapsed elapsed) const;
  // Drops every series of the source.
  void Forget(Source source) const;
};

class ActionMetrics : public Component {
 public:
  using Component::Component;
  // `phase` is Succeeded, Refused or Failed.
  void Finished(std::string_view action, std::string_view phase, Elapsed elapsed) const;
  // `phase` is Pending or Running.
  void AddActive(std::string_view action, std::string_view phase, int delta) const;
  // `result` is Found, NoRecord, AmbiguousRecord, RecordUnreadable or IndexUnanswered.
  void Resolved(std::string_view result) const;
};

class HttpMetrics : public Component {
 public:
  using Component::Component;
  // `route` is the pattern, as in the OpenAPI file.
  void Observe(std::string_view route, int code, Elapsed elapsed) const;
};

class KubeMetrics : public Component {
 public:
  using Component::Component;
  // A code of 0 means that no answer came.
  void CountRequest(std::string_view method, std::string_view host, int code) const;
  void SetLeader(std::string_view lease, bool leading) const;
};

// Under controller-runtime's and client-go's names, so that dashboards made for those work.
class LoopMetrics : public Component {
 public:
  using Component::Component;
  enum class Result { kSuccess, kError, kRequeue, kRequeueAfter };
  struct Load {
    std::size_t queued = 0;
    Elapsed longest_running{};
    Elapsed all_running{};
  };

  // Starts the loop's series at zero. `load` is read at each scrape, for as long as the returned handle
  // lives.
  [[nodiscard]] std::shared_ptr<void> Report(std::string_view loop, std::function<Load()> load) const;
  void Dequeued(std::string_view loop, Elapsed waited) const;
  void Queued(std::string_view loop, std::size_t keys) const;
  void Reconciled(std::string_view loop, Result result, Elapsed elapsed) const;
  void Retried(std::string_view loop) const;
  void Panicked(std::string_view loop) const;
};

// One registry a process, and one a test.
class Registry {
 public:
  explicit Registry(std::string_view version = "dev");
  ~Registry();

  // As in `registry.For<ImportMetrics>()`. The registry outlives what it hands out.
  template <class Metrics>
  [[nodiscard]] Metrics For() const {
    return Metrics(*families_);
  }
  // Prometheus's text format.
  [[nodiscard]] std::string Scrape() const;

 private:
  std::unique_ptr<Families> families_;
};

}  // namespace weft::metrics
