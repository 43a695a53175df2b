#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json.h"

namespace weft::action {

// Pure: what Deployments and pods say of their progress.

// What `kubectl rollout status` would be waiting for; nullopt once it would succeed.
std::optional<std::string> RolloutLag(const Json& deployment);
// Why pods are not coming up, in Kubernetes' own words; empty when nothing says.
std::string RolloutCause(const Json& deployment, std::span<const Json> pods);
// Those that run or may yet run. An evicted pod lingers, but is neither.
std::vector<std::string> LivingPods(std::span<const Json> pods);

}  // namespace weft::action
