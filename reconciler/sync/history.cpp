#include "sync/history.h"

#include <fmt/format.h>

#include <charconv>

#include "mesh/records.h"
#include "sync/codec.h"

namespace weft::sync {

void EachField(HistoryRecord& record, auto field) {
  field("time", record.time);
  field("revision", record.revision);
  field("outcome", record.outcome);
  field("reason", record.failure.reason);
  field("message", record.failure.message);
  field("created", record.counts.created);
  field("updated", record.counts.updated);
  field("unchanged", record.counts.unchanged);
  field("pruned", record.counts.pruned);
  field("stages", record.stages);
  field("seconds", record.seconds);
  field("blocked", record.blocked);
  field("invalid", record.invalid);
  field("cycles", record.cycles);
  field("warnings", record.warnings);
}

namespace {

std::string HistoryShelf(const resource::Key& source) { return "history/" + source.str(); }

// Keys count down, so that the newest record is the first.
constexpr std::int64_t kOldestHistoryKey = 999'999'999'999;
std::string HistoryKey(std::int64_t number) { return fmt::format("{:013}", number); }

}  // namespace

Json HistoryJson(const std::vector<HistoryRecord>& history) { return history; }

Result<std::vector<HistoryRecord>> LoadHistory(mesh::Snapshot& snapshot, const resource::Key& source) {
  const auto records = snapshot.ScanRecords(HistoryShelf(source), kHistoryLength);
  if (!records) return Fail(records);
  std::vector<HistoryRecord> history;
  for (const mesh::Record& record : *records) {
    auto decoded = codec::Decode<HistoryRecord>(record.value);
    if (!decoded) return Fail(decoded);
    history.push_back(std::move(*decoded));
  }
  return history;
}

Result<> AppendHistory(mesh::Transaction& transaction, const resource::Key& source,
                       const HistoryRecord& record) {
  const std::string shelf = HistoryShelf(source);
  const auto newest = transaction.ScanRecords(shelf, 1);
  if (!newest) return Fail(newest);
  std::int64_t number = kOldestHistoryKey + 1;
  for (const auto& [key, value] : *newest) std::from_chars(key.data(), key.data() + key.size(), number);
  --number;
  if (auto put = mesh::PutRecord(transaction, shelf, {HistoryKey(number), DumpJson(record)}); !put)
    return put;
  return mesh::DeleteRecord(transaction, shelf, HistoryKey(number + kHistoryLength));
}

Result<> DeleteHistory(mesh::Transaction& transaction, const resource::Key& source) {
  return mesh::ClearShelf(transaction, HistoryShelf(source));
}

}  // namespace weft::sync
