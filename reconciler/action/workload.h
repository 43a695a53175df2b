#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "action/plan.h"
#include "kube/client.h"
#include "resource/instance_action_status.h"

namespace weft::action {

// The object that a step was planned for has been deleted or replaced since.
inline constexpr Reason kObjectGone{"ObjectGone"};

// Whether trying the same thing again may help.
bool IsPassing(const Error& error);

// One workload in the cluster: all that actions ask of the Kubernetes API.
class Workload {
 public:
  Workload(const kube::Client& client, WorkloadId id, std::stop_token stop)
      : client_(client), id_(std::move(id)), stop_(std::move(stop)) {}

  // What exists under the names that the verb could touch, whoever it belongs to.
  [[nodiscard]] Result<Objects> Survey(resource::Verb verb, const DeploymentRecord& record) const;

  // Sends a writing step as a server-side dry run, so that validation, admission and RBAC have their say
  // before anything changes. `live` is the survey that the step was planned from.
  [[nodiscard]] Result<resource::PlannedObject> Rehearse(const Step& step, const Objects& live) const;

  // Nullopt when the step is done, or else what it is waiting for.
  [[nodiscard]] Result<std::optional<std::string>> Perform(const Step& step) const;

 private:
  [[nodiscard]] kube::Collection CollectionOf(ObjectKind kind) const;
  [[nodiscard]] Result<std::optional<Json>> Get(const ObjectId& id) const;
  [[nodiscard]] Result<std::vector<Json>> Pods() const;
  // Gives the object as it then is; null after a delete.
  [[nodiscard]] Result<Json> Write(const Step& step, const std::string& uid, kube::DryRun dry_run) const;
  [[nodiscard]] Result<std::optional<std::string>> AwaitRollout(const Json& deployment) const;
  [[nodiscard]] Result<std::optional<std::string>> AwaitNoPods() const;

  const kube::Client& client_;
  WorkloadId id_;
  std::stop_token stop_;
};

}  // namespace weft::action
