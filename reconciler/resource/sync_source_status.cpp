#include "resource/sync_source_status.h"

#include <nlohmann/json.hpp>

namespace weft::resource {
namespace {

// Calls `visit` with the name and the value of each field that JSON holds as it is.
void EachStatusField(auto& status, auto visit) {
  visit("observedGeneration", status.observed_generation);
  visit("baseline", status.baseline);
  visit("lastAttemptedRevision", status.last_attempted_revision);
  visit("lastHandledReconcileAt", status.last_handled_reconcile_at);
  visit("nodes", status.nodes);
  visit("stages", status.stages);
  visit("skipped", status.skipped);
  visit("blocked", status.blocked);
  visit("invalid", status.invalid);
  visit("preserved", status.preserved);
  visit("pruneHeld", status.prune_held);
  visit("cycles", status.cycles);
  visit("warnings", status.warnings);
  visit("conditions", status.conditions);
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
  EachStatusField(status, [&](const char* name, const auto& value) {
    if constexpr (requires { value.empty(); }) {
      if (value.empty()) return;
    }
    json[name] = value;
  });
  if (status.outcome) json["outcome"] = NameOf(*status.outcome);
}

SyncSourceStatus ReadSyncSourceStatus(const Json* json) try {
  SyncSourceStatus status;
  if (!json || !json->is_object()) return status;
  EachStatusField(status, [&](const char* name, auto& value) { value = json->value(name, value); });
  status.outcome = FromName<Outcome>(json->value("outcome", ""));
  return status;
} catch (const Json::exception&) {
  return {};
}

}  // namespace weft::resource
