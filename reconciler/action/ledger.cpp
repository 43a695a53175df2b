#include "action/ledger.h"

#include <nlohmann/json.hpp>

#include "mesh/records.h"

namespace weft::action {
namespace {

constexpr std::string_view kLedgerShelf = "actions";

std::string EncodeEntry(const LedgerEntry& entry) {
  Json json = {{"uid", entry.uid},
               {"coverage", entry.coverage},
               {"timeout", entry.timeout.count()},
               {"status", entry.status}};
  if (entry.plan) json["plan"] = *entry.plan;
  return DumpJson(json);
}

Result<LedgerEntry> DecodeEntry(const std::string& key, const std::string& text) try {
  const Json json = Json::parse(text);
  LedgerEntry entry{.uid = json.at("uid"),
                    .coverage = json.at("coverage"),
                    .timeout = Duration(json.at("timeout").get<Duration::rep>()),
                    .status = resource::ReadInstanceActionStatus(&json.at("status"))};
  if (json.contains("plan")) entry.plan = json.at("plan").get<Plan>();
  return entry;
} catch (const std::exception& error) {
  return Fail(kSyntax, "the store's entry for the action " + key + " is damaged: " + error.what());
}

Result<std::optional<LedgerEntry>> FindEntry(mesh::Snapshot& snapshot, const resource::Key& key) {
  const auto text = mesh::GetRecord(snapshot, kLedgerShelf, key.str());
  if (!text) return Fail(text);
  if (!*text) return std::nullopt;
  return DecodeEntry(key.str(), **text);
}

}  // namespace

Result<std::optional<LedgerEntry>> Ledger::Find(const resource::Key& key) const {
  const auto snapshot = store_.Read();
  if (!snapshot) return Fail(snapshot);
  return FindEntry(**snapshot, key);
}

// A damaged entry is left out here. It stops its own action, through Find, and no other.
Result<std::map<resource::Key, LedgerEntry>> Ledger::All() const {
  const auto snapshot = store_.Read();
  if (!snapshot) return Fail(snapshot);
  const auto records = (*snapshot)->ScanRecords(kLedgerShelf, mesh::kAllRecords);
  if (!records) return Fail(records);
  std::map<resource::Key, LedgerEntry> entries;
  for (const auto& [key, text] : *records) {
    if (auto entry = DecodeEntry(key, text)) entries.emplace(resource::Key::From(key), std::move(*entry));
  }
  return entries;
}

Result<LedgerEntry> Ledger::Save(const resource::Key& key, const LedgerEntry& entry,
                                 std::stop_token stop) const {
  const std::string lock = "action/" + key.str();
  const auto transaction = store_.Begin({&lock, 1}, std::move(stop));
  if (!transaction) return Fail(transaction);
  const auto stored = FindEntry(**transaction, key);
  if (!stored) return Fail(stored);
  if (*stored && (*stored)->uid == entry.uid && IsFinished((*stored)->status.phase)) return **stored;
  auto saved = mesh::PutRecord(**transaction, kLedgerShelf, {key.str(), EncodeEntry(entry)});
  if (saved) saved = (*transaction)->Commit({});
  if (!saved) return Fail(saved);
  return entry;
}

Result<> Ledger::Erase(const resource::Key& key, std::stop_token stop) const {
  return mesh::SaveRecord(store_, kLedgerShelf, key.str(), std::nullopt, std::move(stop));
}

}  // namespace weft::action
