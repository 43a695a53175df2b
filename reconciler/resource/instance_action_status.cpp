#include "resource/instance_action_status.h"

#include "base/json_fields.h"

namespace weft::resource {
namespace {

JsonWriter ActionWriter(Json& json) { return {json, JsonWriter::Empty::kLeftOut, FormatMicroTime}; }

void EachRecordField(auto& record, auto field) {
  field("path", record.path);
  field("version", record.version);
  field("revision", record.revision);
  field("editedLive", record.edited_live);
  field("ignoredFields", record.ignored_fields);
}

// All but its manifest, which is an object in JSON.
void EachPlannedField(auto& object, auto field) {
  field("kind", object.kind);
  field("name", object.name);
  field("change", object.change);
  field("fields", object.fields);
}

void EachStepField(auto& step, auto field) {
  field("name", step.name);
  field("startedAt", step.started);
  field("finishedAt", step.finished);
}

void EachActionField(auto& status, auto field) {
  field("observedGeneration", status.observed_generation);
  field("requestedAction", status.request.verb);
  field("deployment", status.request.deployment);
  field("dryRun", status.request.dry_run);
  field("phase", status.phase);
  field("reason", status.reason);
  field("message", status.message);
  field("acceptedAt", status.accepted);
  field("finishedAt", status.finished);
  field("record", status.record);
  field("workload", status.workload);
  field("image", status.image);
  field("previousImage", status.previous_image);
  field("plan", status.plan);
  field("steps", status.steps);
  field("conditions", status.conditions);
}

Phase PhaseIn(const Json* json) {
  if (!json || !json->contains("phase") || !json->at("phase").is_string()) return Phase::kPending;
  return FromName<Phase>(json->at("phase").get<std::string>()).value_or(Phase::kPending);
}

}  // namespace

static void to_json(Json& json, const UsedRecord& record) { EachRecordField(record, ActionWriter(json)); }
static void from_json(const Json& json, UsedRecord& record) { EachRecordField(record, JsonReader{json}); }

static void to_json(Json& json, const PlannedObject& object) {
  EachPlannedField(object, ActionWriter(json));
  if (!object.manifest.empty()) json["manifest"] = Json::parse(object.manifest);
}

static void from_json(const Json& json, PlannedObject& object) {
  EachPlannedField(object, JsonReader{json});
  if (json.contains("manifest")) object.manifest = DumpJson(json.at("manifest"));
}

static void to_json(Json& json, const StepTimes& step) { EachStepField(step, ActionWriter(json)); }
static void from_json(const Json& json, StepTimes& step) { EachStepField(step, JsonReader{json}); }

void to_json(Json& json, const InstanceActionStatus& status) { EachActionField(status, ActionWriter(json)); }

InstanceActionStatus ReadInstanceActionStatus(const Json* json) try {
  InstanceActionStatus status;
  if (json) EachActionField(status, JsonReader{*json});
  return status;
} catch (const Json::exception&) {
  return {.phase = PhaseIn(json)};
}

Phase PhaseOf(const Manifest& action) { return PhaseIn(action.status.get()); }

}  // namespace weft::resource
