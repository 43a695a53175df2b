#include "mesh/records.h"

namespace weft::mesh {

Result<std::optional<StoredNode>> GetNode(Snapshot& snapshot, const Path& path) {
  auto found = snapshot.Get({&path, 1});
  if (!found) return Fail(found);
  return std::move(found->front());
}

Result<std::optional<std::string>> GetRecord(Snapshot& snapshot, std::string_view shelf,
                                             const std::string& key) {
  auto found = snapshot.GetRecords(shelf, {&key, 1});
  if (!found) return Fail(found);
  return std::move(found->front());
}

Result<> PutRecord(Transaction& transaction, std::string_view shelf, const Record& record) {
  return transaction.PutRecords(shelf, {&record, 1});
}

Result<> DeleteRecord(Transaction& transaction, std::string_view shelf, const std::string& key) {
  return transaction.DeleteRecords(shelf, {&key, 1});
}

Result<> SaveRecord(Store& store, std::string_view shelf, const std::string& key,
                    const std::optional<std::string>& value, std::stop_token stop) {
  const auto transaction = store.Begin({}, std::move(stop));
  if (!transaction) return Fail(transaction);
  auto written =
      value ? PutRecord(**transaction, shelf, {key, *value}) : DeleteRecord(**transaction, shelf, key);
  if (!written) return written;
  return (*transaction)->Commit({});
}

Result<> ClearShelf(Transaction& transaction, std::string_view shelf) {
  auto records = transaction.ScanRecords(shelf, kAllRecords);
  if (!records) return Fail(records);
  std::vector<std::string> keys;
  for (Record& record : *records) keys.push_back(std::move(record.key));
  return transaction.DeleteRecords(shelf, keys);
}

Result<> ForEachNode(Snapshot& snapshot, Range range, const std::function<bool(StoredNode&)>& visit) {
  while (true) {
    auto page = snapshot.Scan(range);
    if (!page) return Fail(page);
    if (!page->empty()) range.after = page->back().node.path;
    for (StoredNode& stored : *page) {
      if (!visit(stored)) return {};
    }
    if (page->size() < range.limit) return {};
  }
}

}  // namespace weft::mesh
