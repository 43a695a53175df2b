#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "mesh/store.h"
#include "resource/instance_action_status.h"

namespace weft::action {

// What the store knows of actions, for `weft status` and the API. It needs no reconciler.

struct ActionSummary {
  resource::Key key;
  resource::InstanceActionStatus status;  // A table row takes request, phase, reason and Headline().

  // "Provision", "Provision (dry run)", or "-" when the spec names no verb.
  [[nodiscard]] std::string VerbText() const;
};

// In the order of their keys.
Result<std::vector<ActionSummary>> ListActions(mesh::Snapshot& snapshot);
Result<std::optional<ActionSummary>> DescribeAction(mesh::Snapshot& snapshot, const resource::Key& key);

// {"namespace", "name", "status"}
void to_json(Json& json, const ActionSummary& action);

// Whether the objects that a dry run rendered are printed whole, as YAML.
enum class Manifests { kOmit, kShow };
// The result with its evidence, the record, the plan and the steps, as lines for a terminal.
std::string ActionText(const ActionSummary& action, Manifests manifests = Manifests::kShow);

}  // namespace weft::action
