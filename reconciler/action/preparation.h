#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "action/plan.h"
#include "action/services.h"
#include "action/waiting.h"
#include "resource/instance_action_status.h"

namespace weft::action {

inline constexpr Reason kNoCluster{"NoCluster"};
inline constexpr Reason kNotConfirmed{"NotConfirmed"};
inline constexpr Reason kQueued{"Queued"};

struct Prepared {
  Plan plan;
  std::vector<resource::PlannedObject> objects;
  std::string rendered_only;  // Why a dry run did not ask the cluster; empty if it did.
};

// The Pending phase of one action: from its spec to a plan that it is allowed to carry out, and whose turn
// has come. It changes nothing in the cluster, so any Error is a refusal.
class Preparation {
 public:
  Preparation(Services& services, resource::Key key, std::string uid, resource::InstanceActionSpec spec)
      : services_(services), key_(std::move(key)), uid_(std::move(uid)), spec_(std::move(spec)) {}

  Attempt<Prepared> Advance(const std::stop_token& stop);

  [[nodiscard]] const resource::InstanceActionSpec& spec() const { return spec_; }
  // These two are empty until the record has been read.
  [[nodiscard]] const std::optional<resource::UsedRecord>& used() const { return used_; }
  [[nodiscard]] const std::string& workload() const { return workload_; }

 private:
  [[nodiscard]] Result<> CheckSpec() const;
  [[nodiscard]] Result<> CheckAuthority(const mesh::Path& path, const DeploymentRecord& record) const;
  [[nodiscard]] Result<> CheckCluster() const;
  Attempt<DeploymentRecord> ReadInTurn();
  Result<DeploymentRecord> Accept(const ResolvedRecord& resolved);
  [[nodiscard]] Result<Prepared> Prepare(const std::stop_token& stop) const;

  Services& services_;
  const resource::Key key_;
  const std::string uid_;
  const resource::InstanceActionSpec spec_;
  std::optional<Resolution> resolution_;
  std::optional<DeploymentRecord> record_;  // Once its turn has come.
  std::optional<resource::UsedRecord> used_;
  std::string workload_;
};

}  // namespace weft::action
