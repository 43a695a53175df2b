#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/names.h"
#include "resource/condition.h"
#include "resource/instance_action.h"

namespace weft::resource {

enum class Phase { kPending, kRunning, kSucceeded, kRefused, kFailed };
constexpr auto NamesOf(Phase) { return std::array{"Pending", "Running", "Succeeded", "Refused", "Failed"}; }
constexpr bool IsFinished(Phase phase) { return phase != Phase::kPending && phase != Phase::kRunning; }

// The record that an action went by.
struct UsedRecord {
  std::string path;
  std::int64_t version = 0;
  std::string revision;  // Of its source, when the action asked for a pass.
  bool edited_live = false;
  std::vector<std::string> ignored_fields;
  bool operator==(const UsedRecord&) const = default;
};

// What an action does to one Kubernetes object.
struct PlannedObject {
  // kApply and kPatch say only what would be sent: the cluster was not asked what that would change.
  enum class Change { kApply, kPatch, kCreate, kUpdate, kUnchanged, kDelete };
  std::string kind;
  std::string name;
  Change change = Change::kApply;
  std::vector<std::string> fields;  // That an update changes.
  std::string manifest;             // The object or the patch as minified JSON. Only in a dry run.
  bool operator==(const PlannedObject&) const = default;
};
constexpr auto NamesOf(PlannedObject::Change) {
  return std::array{"Apply", "Patch", "Create", "Update", "Unchanged", "Delete"};
}

struct StepTimes {
  std::string name;
  std::optional<WallTime> started;
  std::optional<WallTime> finished;
  bool operator==(const StepTimes&) const = default;
};

// In JSON the fields are camelCase, and what is empty is left out.
struct InstanceActionStatus {
  std::int64_t observed_generation = 0;
  ActionRequest request;
  Phase phase = Phase::kPending;
  std::string reason;
  std::string message;               // The first line sums up; any others are evidence.
  std::optional<WallTime> accepted;  // The timeout runs from here.
  std::optional<WallTime> finished;
  std::optional<UsedRecord> record;
  std::string workload;  // "namespace/name"
  std::string image;
  std::string previous_image;
  std::vector<PlannedObject> plan;
  std::vector<StepTimes> steps;
  Conditions conditions;  // Ready.
  bool operator==(const InstanceActionStatus&) const = default;

  [[nodiscard]] std::string Headline() const { return message.substr(0, message.find('\n')); }
};

void to_json(Json& json, const InstanceActionStatus& status);
// Of a status that cannot be read, only the phase is kept.
InstanceActionStatus ReadInstanceActionStatus(const Json* json);
// The phase alone, at a cost that does not follow the size of the plan.
Phase PhaseOf(const Manifest& action);

}  // namespace weft::resource
