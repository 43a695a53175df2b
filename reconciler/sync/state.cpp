#include "sync/state.h"

#include "mesh/records.h"
#include "sync/codec.h"

namespace weft::sync {

void EachField(Census::Files& files, auto field) {
  field("nodes", files.nodes);
  field("invalid", files.invalid);
}

void EachField(MissingType& missing, auto field) {
  field("waiting", missing.waiting);
  field("foundAt", missing.found_at);
}

void EachField(SourceState& state, auto field) {
  field("serial", state.serial);
  field("manager", state.manager);
  field("baseline", state.baseline);
  field("rules", state.rules);
  field("partition", state.partition);
  field("ignore", state.ignore);
  field("files", state.census.by_spelling);
  field("skipped", state.census.skipped);
  field("links", state.census.links);
  field("owned", state.owned);
  field("contested", state.contested);
  field("missing", state.missing);
  field("heldTypes", state.held_types);
  field("heldDigest", state.held_digest);
  field("brokenRules", state.broken_rules);
  field("outcome", state.outcome);
  field("failureReason", state.failure.reason);
  field("failureMessage", state.failure.message);
  field("attempted", state.attempted);
  for (const auto kind : kItemKinds) field(NameOf(kind).data(), state.items[kind]);
  field("stages", state.stages);
  field("cycles", state.cycles);
  field("warnings", state.warnings);
}

namespace {
constexpr std::string_view kStateShelf = "sources";
}

std::int64_t SourceState::Nodes() const {
  std::int64_t nodes = 0;
  for (const auto& [root, count] : owned) nodes += count;
  return nodes;
}

Result<std::optional<SourceState>> FindState(mesh::Snapshot& snapshot, const resource::Key& source) {
  const auto record = mesh::GetRecord(snapshot, kStateShelf, source.str());
  if (!record) return Fail(record);
  if (!*record) return std::nullopt;
  return codec::Decode<SourceState>(**record);
}

Result<SourceState> LoadState(mesh::Snapshot& snapshot, const resource::Key& source) {
  auto state = FindState(snapshot, source);
  if (!state) return Fail(state);
  return std::move(*state).value_or(SourceState());
}

Result<SourceState> LoadState(mesh::Store& store, const resource::Key& source) {
  const auto snapshot = store.Read();
  if (!snapshot) return Fail(snapshot);
  return LoadState(**snapshot, source);
}

Result<std::map<resource::Key, SourceState>> LoadAllStates(mesh::Snapshot& snapshot) {
  const auto records = snapshot.ScanRecords(kStateShelf, mesh::kAllRecords);
  if (!records) return Fail(records);
  std::map<resource::Key, SourceState> states;
  for (const mesh::Record& record : *records) {
    auto state = codec::Decode<SourceState>(record.value);
    if (!state) return Fail(state);
    states.emplace(resource::Key::From(record.key), std::move(*state));
  }
  return states;
}

Result<> SaveState(mesh::Transaction& transaction, const resource::Key& source, const SourceState& state) {
  return mesh::PutRecord(transaction, kStateShelf, {source.str(), DumpJson(state)});
}

Result<> DeleteState(mesh::Transaction& transaction, const resource::Key& source) {
  return mesh::DeleteRecord(transaction, kStateShelf, source.str());
}

}  // namespace weft::sync
