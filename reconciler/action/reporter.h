#pragma once

#include <memory>

#include "action/services.h"
#include "resource/instance_action_status.h"

namespace weft::action {

// Tells the world where one action stands: its status, and for a new phase an Event, a log line and metrics.
class Reporter {
 public:
  explicit Reporter(Services& services) : services_(services) {}

  // An earlier process has announced this phase.
  void ResumeAt(resource::Phase phase) { announced_ = phase; }
  // `status` has the generation that the action went by.
  Result<> Report(const resource::Manifest& manifest, resource::InstanceActionStatus status);

 private:
  void Announce(const resource::Manifest& manifest, const resource::InstanceActionStatus& status) const;
  void CountActive(const resource::InstanceActionStatus& status);

  Services& services_;
  resource::Phase announced_ = resource::Phase::kPending;
  std::shared_ptr<void> active_;  // Holds this action's place in the gauge.
};

}  // namespace weft::action
