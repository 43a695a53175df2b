#pragma once

#include "store/lock_queue.h"
#include "store/pool.h"
#include "store/postgres/connection.h"
#include "store/sql_view.h"

namespace weft::store {

// A snapshot or a transaction that has begun on a connection. Only a transaction has a `turn`.
class PostgresView final : public SqlView {
 public:
  using Loan = Pool<PostgresConnection>::Loan;

  explicit PostgresView(Loan connection, LockQueue::Turn turn = {})
      : turn_(std::move(turn)), connection_(std::move(connection)) {}
  ~PostgresView() override;

  Result<std::vector<std::optional<mesh::StoredNode>>> Get(std::span<const mesh::Path> paths) override;
  Result<std::vector<bool>> TypesExist(std::span<const mesh::Path> types) override;
  Result<std::vector<std::int64_t>> CountInstances(std::span<const mesh::Path> types,
                                                   std::int64_t at_most) override;
  Result<std::vector<std::optional<std::string>>> GetRecords(std::string_view shelf,
                                                             std::span<const std::string> keys) override;
  Result<> Insert(std::span<const mesh::StoredNode> nodes) override;
  Result<> Delete(std::span<const mesh::Path> paths) override;
  Result<> DeleteRecords(std::string_view shelf, std::span<const std::string> keys) override;
  Result<> Commit(const mesh::ChangeSet& changes) override;

 private:
  Result<> RunEach(std::string_view sql, std::size_t runs, std::span<const Value> values,
                   const OnRow& on_row) override;
  Result<> ScanChildren(const mesh::Range& range, const KeyRange& keys,
                        std::vector<mesh::StoredNode>& found) override;
  // $1 is the paths' keys, as an array.
  Result<> RunOnKeys(std::string_view sql, std::span<const mesh::Path> paths, const OnRow& on_row);

  // $1 is the shelf, and $2 the keys, as an array.
  Result<> RunOnRecords(std::string_view sql, std::string_view shelf, std::span<const std::string> keys,
                        const OnRow& on_row);

  LockQueue::Turn turn_;
  Loan connection_;  // Null once ended.
};

}  // namespace weft::store
