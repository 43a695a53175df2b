#include "resource/instance_action_status.h"

#include <nlohmann/json.hpp>

#include "base/time_text.h"

namespace weft::resource {
namespace {

void PutUnlessEmpty(Json& json, const char* name, const auto& value) {
  if (!value.empty()) json[name] = value;
}

void PutTime(Json& json, const char* name, std::optional<WallTime> time) {
  if (time) json[name] = FormatMicroTime(*time);
}

std::optional<WallTime> TimeAt(const Json& json, const char* name) {
  const auto time = ParseTime(json.value(name, ""));
  return time ? std::optional(*time) : std::nullopt;
}

// Calls `visit` with the name and the value of each text and list.
void EachActionField(auto& status, auto visit) {
  visit("deployment", status.request.deployment);
  visit("reason", status.reason);
  visit("message", status.message);
  visit("workload", status.workload);
  visit("image", status.image);
  visit("previousImage", status.previous_image);
  visit("plan", status.plan);
  visit("steps", status.steps);
  visit("conditions", status.conditions);
}

Phase PhaseIn(const Json* json) {
  if (!json || !json->contains("phase") || !json->at("phase").is_string()) return Phase::kPending;
  return FromName<Phase>(json->at("phase").get<std::string>()).value_or(Phase::kPending);
}

}  // namespace

static void to_json(Json& json, const UsedRecord& record) {
  json = {{"path", record.path}, {"version", record.version}};
  PutUnlessEmpty(json, "revision", record.revision);
  PutUnlessEmpty(json, "ignoredFields", record.ignored_fields);
  if (record.edited_live) json["editedLive"] = true;
}

static void from_json(const Json& json, UsedRecord& record) {
  record = {.path = json.value("path", ""),
            .version = json.value("version", std::int64_t{0}),
            .revision = json.value("revision", ""),
            .edited_live = json.value("editedLive", false),
            .ignored_fields = json.value("ignoredFields", std::vector<std::string>())};
}

static void to_json(Json& json, const PlannedObject& object) {
  json = {{"kind", object.kind}, {"name", object.name}, {"change", NameOf(object.change)}};
  PutUnlessEmpty(json, "fields", object.fields);
  if (!object.manifest.empty()) json["manifest"] = Json::parse(object.manifest);
}

static void from_json(const Json& json, PlannedObject& object) {
  using Change = PlannedObject::Change;
  object = {.kind = json.value("kind", ""),
            .name = json.value("name", ""),
            .change = FromName<Change>(json.value("change", "")).value_or(Change::kApply),
            .fields = json.value("fields", std::vector<std::string>()),
            .manifest = json.contains("manifest") ? DumpJson(json.at("manifest")) : ""};
}

static void to_json(Json& json, const StepTimes& step) {
  json = {{"name", step.name}};
  PutTime(json, "startedAt", step.started);
  PutTime(json, "finishedAt", step.finished);
}

static void from_json(const Json& json, StepTimes& step) {
  step = {json.value("name", ""), TimeAt(json, "startedAt"), TimeAt(json, "finishedAt")};
}

void to_json(Json& json, const InstanceActionStatus& status) {
  json = {{"observedGeneration", status.observed_generation}, {"phase", NameOf(status.phase)}};
  EachActionField(status, [&](const char* name, const auto& value) { PutUnlessEmpty(json, name, value); });
  if (status.request.verb) json["requestedAction"] = NameOf(*status.request.verb);
  if (status.request.dry_run) json["dryRun"] = true;
  if (status.record) json["record"] = *status.record;
  PutTime(json, "acceptedAt", status.accepted);
  PutTime(json, "finishedAt", status.finished);
}

InstanceActionStatus ReadInstanceActionStatus(const Json* json) try {
  InstanceActionStatus status;
  if (!json || !json->is_object()) return status;
  EachActionField(status, [&](const char* name, auto& value) { value = json->value(name, value); });
  status.observed_generation = json->value("observedGeneration", std::int64_t{0});
  status.phase = PhaseIn(json);
  status.request.verb = FromName<Verb>(json->value("requestedAction", ""));
  status.request.dry_run = json->value("dryRun", false);
  if (json->contains("record")) status.record = json->at("record").get<UsedRecord>();
  status.accepted = TimeAt(*json, "acceptedAt");
  status.finished = TimeAt(*json, "finishedAt");
  return status;
} catch (const Json::exception&) {
  return {.phase = PhaseIn(json)};
}

Phase PhaseOf(const Manifest& action) { return PhaseIn(action.status.get()); }

}  // namespace weft::resource
