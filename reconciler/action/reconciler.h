#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "action/run.h"
#include "action/services.h"
#include "resource/reconciler.h"

namespace weft::action {

struct Options {
  ResolverOptions resolver;
  Grants grants;
  std::optional<kube::Client> cluster;
};

// Runs the InstanceActions of a feed. It wakes them itself: those that the feed has, and each that changes.
// It remembers who holds each workload, so a process that loses the lead and wins it again makes a new one.
class ActionReconciler final : public resource::Reconciler {
 public:
  ActionReconciler(resource::Feed& feed, const RecordSources& records, Options options, const Clock& clock,
                   const metrics::Registry& metrics, const resource::Wake& wake);

  [[nodiscard]] resource::Next Reconcile(const resource::Key& key, std::stop_token stop) override;

 private:
  void Arrive(const resource::Key& key);
  Result<> Recover();
  Result<> LineUpArrivals();
  Result<Run*> RunOf(const resource::Manifest& manifest);
  void Drop(const resource::Key& key);
  Result<> Forget(const resource::Key& key, const std::stop_token& stop) const;

  const resource::Wake wake_;
  Services services_;

  std::mutex lining_up_;
  bool recovered_ = false;

  std::mutex mutex_;
  std::vector<resource::Key> arrivals_;
  std::map<resource::Key, std::unique_ptr<Run>> runs_;  // Of the actions that have not finished.

  Subscription on_change_;
};

}  // namespace weft::action
