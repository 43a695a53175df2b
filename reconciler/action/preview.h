#pragma once

#include <string>
#include <vector>

#include "action/plan.h"
#include "resource/instance_action_status.h"

namespace weft::action {

// Pure: how a writing step appears in status.

// Keeps a list in status short: the first 50, then "and N more".
std::vector<std::string> Abridged(std::vector<std::string> names);

// When the cluster was not asked: only what would be sent.
resource::PlannedObject Preview(const Step& step);
// `before` is null for an object that does not exist; `after` is the server's answer to a dry run.
resource::PlannedObject Preview(const Step& step, const Json* before, const Json& after);

}  // namespace weft::action
