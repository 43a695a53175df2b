#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "action/objects.h"
#include "action/record.h"
#include "resource/instance_action.h"

namespace weft::action {

inline constexpr Reason kNotProvisioned{"NotProvisioned"};
// An object of ours is on its way out. Planning again once it is gone will do.
inline constexpr Reason kBeingDeleted{"BeingDeleted"};

// Repeating a step has no further effect.
struct Step {
  enum class Op { kApply, kPatch, kDelete, kAwaitRollout, kAwaitNoPods, kAwaitGone };
  Op op = Op::kApply;
  ObjectId object;
  std::string uid;   // Of the object when the plan was made; empty if there was none.
  std::string body;  // The object or the patch, as JSON.

  [[nodiscard]] bool Writes() const { return op == Op::kApply || op == Op::kPatch || op == Op::kDelete; }
  [[nodiscard]] std::string Name() const;  // "apply Service/build"
  bool operator==(const Step&) const = default;
};
constexpr auto NamesOf(Step::Op) {
  return std::array{"apply",           "patch", "delete", "await rollout of", "await scale-down of",
                    "await removal of"};
}

// All that a successor needs to finish the action.
struct Plan {
  WorkloadId workload;
  std::vector<Step> steps;
  std::string image;           // That Provision or Roll sets.
  std::string previous_image;  // That it replaces.
  std::string outcome;         // What to say once every step is done.
  bool operator==(const Plan&) const = default;
};

// Pure. `live` holds whatever exists under the workload's names, or is null when the cluster was not asked.
// Fails with kNotOwned, kNotProvisioned or kBeingDeleted.
Result<Plan> MakePlan(const resource::InstanceActionSpec& spec, std::string_view action_uid,
                      const DeploymentRecord& record, const Objects* live);

void to_json(Json& json, const Plan& plan);
void from_json(const Json& json, Plan& plan);

}  // namespace weft::action
