#pragma once

#include <string>
#include <string_view>

#include "action/objects.h"
#include "action/record.h"

namespace weft::action {

// Pure: from a record to what is sent to the cluster.

// What earlier actions did to a Deployment that Provision must not undo. It is kept in the Deployment's
// annotations, so it outlives the store.
struct Overrides {
  std::string tag;  // To run: a rolled one, or the record's pin.
  bool suspended = false;
  bool operator==(const Overrides&) const = default;
};
// `deployment` is null when there is none.
Overrides ReadOverrides(const DeploymentRecord& record, const Json* deployment);

std::string ImageOf(const DeploymentRecord& record, std::string_view tag);
std::string RunningImage(const Json& deployment);

// Every object that the record gives, whole.
Objects Render(const DeploymentRecord& record, const Overrides& overrides);

// Strategic merge patches of the Deployment. Applying one twice is the same as applying it once.
Json RollPatch(const DeploymentRecord& record, std::string_view tag);
Json RestartPatch(std::string_view action_uid);
Json SuspendPatch();
Json ReactivatePatch(const DeploymentRecord& record);

}  // namespace weft::action
