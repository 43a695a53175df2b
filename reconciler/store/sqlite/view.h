#pragma once

#include <functional>

#include "store/sql_view.h"
#include "store/sqlite/connection.h"

namespace weft::store {

// A snapshot or a transaction that has begun on a connection.
class SqliteView final : public SqlView {
 public:
  // Keeps the connection, and whatever else the view needs, until the view ends.
  class Host {
   public:
    virtual ~Host() = default;
    virtual SqliteConnection& connection() = 0;
    virtual void Committed() {}
  };

  explicit SqliteView(std::unique_ptr<Host> host) : host_(std::move(host)) {}

  Result<> Insert(std::span<const mesh::StoredNode> nodes) override;
  Result<> Commit(const mesh::ChangeSet& changes) override;

 private:
  Result<> RunEach(std::string_view sql, std::size_t runs, std::span<const Value> values,
                   const OnRow& on_row) override;
  Result<> ScanChildren(const mesh::Range& range, const KeyRange& keys,
                        std::vector<mesh::StoredNode>& found) override;

  std::unique_ptr<Host> host_;  // Null once ended.
};

}  // namespace weft::store
