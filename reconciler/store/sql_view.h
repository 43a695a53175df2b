#pragma once

#include <string>
#include <vector>

#include "mesh/store.h"
#include "store/session.h"

namespace weft::store {

// A key and this sorts after everything below the key.
inline constexpr char kAfterSlash = '/' + 1;

// The keys below an anchor that a scan still has to cover: from <= key < to.
struct KeyRange {
  std::string prefix;  // The anchor's key and a slash; empty for the whole store.
  std::string from;
  std::string to;
};

// What a snapshot or a transaction does in the same SQL on both databases. A snapshot is one of these too,
// whose holder cannot reach the methods that write.
class SqlView : public mesh::Transaction {
 public:
  Result<std::vector<std::optional<mesh::StoredNode>>> Get(std::span<const mesh::Path> paths) override;
  Result<std::vector<mesh::StoredNode>> Scan(const mesh::Range& range) override;
  Result<std::vector<mesh::StoredNode>> Claims() override;
  Result<std::vector<bool>> TypesExist(std::span<const mesh::Path> types) override;
  Result<std::vector<std::int64_t>> CountInstances(std::span<const mesh::Path> types,
                                                   std::int64_t at_most) override;
  Result<std::vector<std::optional<std::string>>> GetRecords(std::string_view shelf,
                                                             std::span<const std::string> keys) override;
  Result<std::vector<mesh::Record>> ScanRecords(std::string_view shelf, std::size_t limit) override;
  Result<mesh::Position> Head() override;

  Result<> Update(std::span<const mesh::StoredNode> nodes) override;
  Result<> Delete(std::span<const mesh::Path> paths) override;
  Result<> PutRecords(std::string_view shelf, std::span<const mesh::Record> records) override;
  Result<> DeleteRecords(std::string_view shelf, std::span<const std::string> keys) override;

 protected:
  // Fails once the transaction has ended.
  virtual Result<> RunEach(std::string_view sql, std::size_t runs, std::span<const Value> values,
                           const OnRow& on_row) = 0;
  // Appends the anchor's children until `found` has range.limit nodes.
  virtual Result<> ScanChildren(const mesh::Range& range, const KeyRange& keys,
                                std::vector<mesh::StoredNode>& found) = 0;

  Result<> Run(std::string_view sql, std::span<const Value> values, const OnRow& on_row) {
    return RunEach(sql, 1, values, on_row);
  }
  static std::unexpected<Error> TransactionEnded() {
    return Fail(mesh::kStoreUnavailable, "the transaction has ended");
  }
  static OnRow AppendTo(std::vector<mesh::StoredNode>& found);
  static std::int64_t RowLimit(std::size_t limit);

 private:
  Result<> ForEachKey(std::string_view sql, std::span<const mesh::Path> paths, const OnRow& on_row);
  Result<> ForEachRecord(std::string_view sql, std::string_view shelf, std::span<const std::string> keys,
                         const OnRow& on_row);
  Result<> ScanDescendants(const mesh::Range& range, const KeyRange& keys,
                           std::vector<mesh::StoredNode>& found);
};

}  // namespace weft::store
