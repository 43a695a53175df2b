#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "mesh/store.h"

namespace weft::mesh {

// The store's batch calls, for one item.
Result<std::optional<StoredNode>> GetNode(Snapshot& snapshot, const Path& path);
Result<std::optional<std::string>> GetRecord(Snapshot& snapshot, std::string_view shelf,
                                             const std::string& key);
Result<> PutRecord(Transaction& transaction, std::string_view shelf, const Record& record);
Result<> DeleteRecord(Transaction& transaction, std::string_view shelf, const std::string& key);

// Writes one record, or with nullopt deletes it, in a transaction of its own.
Result<> SaveRecord(Store& store, std::string_view shelf, const std::string& key,
                    const std::optional<std::string>& value, std::stop_token stop = {});
Result<> ClearShelf(Transaction& transaction, std::string_view shelf);

// Scans a range page by page, to its end or until `visit` answers false.
Result<> ForEachNode(Snapshot& snapshot, Range range, const std::function<bool(StoredNode&)>& visit);

}  // namespace weft::mesh
