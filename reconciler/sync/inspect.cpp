#include "sync/inspect.h"

#include <nlohmann/json.hpp>

#include "mesh/records.h"
#include "resource/sync_source.h"
#include "sync/status.h"

namespace weft::sync {
namespace {

// The store's state is the truth. The status that a feed wrote adds what only the resource can tell: that it
// is stalled, suspended or has not had its pass yet.
SourceSummary Summarise(const resource::Key& key, const std::optional<SourceState>& state,
                        const std::optional<std::string>& written) {
  const auto json = written ? ParseJson(*written) : Result<Json>();
  auto status = resource::ReadSyncSourceStatus(json ? &*json : nullptr);
  const bool current = ReadyCondition(status) && (!state || state->baseline == status.baseline);
  return {key, current ? std::move(status) : StatusOf(state.value_or(SourceState()), {})};
}

}  // namespace

Result<std::vector<SourceSummary>> ListSources(mesh::Snapshot& snapshot) {
  auto states = LoadAllStates(snapshot);
  if (!states) return Fail(states);
  auto statuses = snapshot.ScanRecords(resource::kSyncSource.StatusShelf(), mesh::kAllRecords);
  if (!statuses) return Fail(statuses);

  std::map<resource::Key, std::pair<std::optional<SourceState>, std::optional<std::string>>> known;
  for (auto& [key, state] : *states) known[key].first = std::move(state);
  for (auto& [key, status] : *statuses) known[resource::Key::From(key)].second = std::move(status);
  std::vector<SourceSummary> sources;
  for (const auto& [key, parts] : known) sources.push_back(Summarise(key, parts.first, parts.second));
  return sources;
}

Result<std::optional<SourceDetail>> DescribeSource(mesh::Snapshot& snapshot, const resource::Key& key) {
  const auto state = FindState(snapshot, key);
  if (!state) return Fail(state);
  const auto status = mesh::GetRecord(snapshot, resource::kSyncSource.StatusShelf(), key.str());
  if (!status) return Fail(status);
  if (!*state && !*status) return std::nullopt;
  auto items = ItemShelves(snapshot, key).All();
  if (!items) return Fail(items);
  auto history = LoadHistory(snapshot, key);
  if (!history) return Fail(history);
  return SourceDetail{Summarise(key, *state, *status), std::move(*items), std::move(*history)};
}

void to_json(Json& json, const SourceSummary& summary) {
  json = {{"namespace", summary.key.ns}, {"name", summary.key.name}, {"status", summary.status}};
}

void to_json(Json& json, const SourceDetail& detail) {
  json = detail.summary;
  json["openItems"] = detail.items;
  json["history"] = HistoryJson(detail.history);
}

}  // namespace weft::sync
