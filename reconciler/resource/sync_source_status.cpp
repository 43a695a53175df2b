#include "resource/sync_source_status.h"

#include "base/json_fields.h"

namespace weft::resource {
namespace {

void EachStatusField(auto& status, auto field) {
  field("observedGeneration", status.observed_generation);
  field("baseline", status.baseline);
  field("lastAttemptedRevision", status.last_attempted_revision);
  field("lastHandledReconcileAt", status.last_handled_reconcile_at);
  field("outcome", status.outcome);
  field("nodes", status.nodes);
  field("stages", status.stages);
  field("skipped", status.skipped);
  field("blocked", status.blocked);
  field("invalid", status.invalid);
  field("preserved", status.preserved);
  field("pruneHeld", status.prune_held);
  field("cycles", status.cycles);
  field("warnings", status.warnings);
  field("conditions", status.conditions);
}

}  // namespace

void to_json(Json& json, const Sampled& sampled) {
  json = {{"count", sampled.count}};
  if (!sampled.sample.empty()) json["sample"] = sampled.sample;
}

void from_json(const Json& json, Sampled& sampled) {
  sampled = {json.value("count", std::int64_t{0}), json.value("sample", std::vector<std::string>())};
}

void to_json(Json& json, const SyncSourceStatus& status) {
  json = Json::object();
  EachStatusField(status, JsonWriter{json, JsonWriter::Empty::kLeftOut});
}

SyncSourceStatus ReadSyncSourceStatus(const Json* json) try {
  SyncSourceStatus status;
  if (json) EachStatusField(status, JsonReader{*json});
  return status;
} catch (const Json::exception&) {
  return {};
}

}  // namespace weft::resource
