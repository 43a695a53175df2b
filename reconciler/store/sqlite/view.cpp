#include "store/sqlite/view.h"

#include "store/change_log.h"
#include "store/node_row.h"

namespace weft::store {
namespace {

constexpr std::size_t kRowsPerInsert = 32;

// OR FAIL spares SQLite a journal for each statement. A failure ends the whole transaction anyway.
std::string InsertStatement(std::size_t rows) {
  const std::string row = '(' + Join(std::vector<std::string>(kWrittenColumnCount, "?"), ",") + ')';
  return "INSERT OR FAIL INTO weft_nodes (" + std::string(kWrittenColumns) + ") VALUES " +
         Join(std::vector(rows, row), ",");
}

}  // namespace

Result<> SqliteView::RunEach(std::string_view sql, std::size_t runs, std::span<const Value> values,
                             const OnRow& on_row) {
  if (!host_) return TransactionEnded();
  return host_->connection().RunEach(sql, runs, values, on_row);
}

// Walks an index, and on meeting a grandchild seeks past its whole folder. An index by parent would save
// those seeks, and cost every import more.
Result<> SqliteView::ScanChildren(const mesh::Range& range, const KeyRange& keys,
                                  std::vector<mesh::StoredNode>& found) {
  if (!host_) return TransactionEnded();
  const std::string sql = std::string("SELECT path_key, id FROM weft_nodes WHERE ") +
                          (range.type ? "type_key = $3 AND " : "") +
                          "path_key >= $1 AND path_key < $2 ORDER BY path_key";
  const std::string type = range.type ? range.type->Folded() : "";
  std::vector<Value> ids;
  for (std::string next = keys.from; !next.empty();) {
    const std::string from = std::exchange(next, {});
    const std::array<Value, 3> values{from, keys.to, type};
    auto walked =
        host_->connection().Walk(sql, std::span(values).first(range.type ? 3 : 2), [&](const Row& row) {
          const std::string_view key = row.Text(0);
          if (const auto slash = key.find('/', keys.prefix.size()); slash != std::string_view::npos) {
            next = std::string(key.substr(0, slash)) + kAfterSlash;
            return false;
          }
          ids.emplace_back(row.Integer(1));
          return ids.size() < range.limit;
        });
    if (!walked) return walked;
  }
  return RunEach(SelectNodes(range.detail, "WHERE id = $1"), ids.size(), ids, AppendTo(found));
}

Result<> SqliteView::Insert(std::span<const mesh::StoredNode> nodes) {
  static const std::string kMany = InsertStatement(kRowsPerInsert);
  static const std::string kOne = InsertStatement(1);
  while (!nodes.empty()) {
    const auto rows = nodes.first(std::min(nodes.size(), kRowsPerInsert));
    nodes = nodes.subspan(rows.size());
    Values values(rows.size() * kWrittenColumnCount);
    for (const mesh::StoredNode& stored : rows) values.AddNode(stored);
    auto ran = rows.size() == kRowsPerInsert ? RunEach(kMany, 1, values.all(), {})
                                             : RunEach(kOne, rows.size(), values.all(), {});
    if (!ran) return ran;
  }
  return {};
}

Result<> SqliteView::Commit(const mesh::ChangeSet& changes) {
  if (!host_) return TransactionEnded();
  const auto host = std::move(host_);
  SqliteConnection& connection = host->connection();
  if (const std::string entry = EncodeEntry(changes); !entry.empty()) {
    if (auto logged = connection.Run(kAppendToLog, {Bytes{entry}, std::ssize(entry)}); !logged) return logged;
    if (auto trimmed = connection.Run(kTrimLog, {kLogEntries, kLogBytes}); !trimmed) return trimmed;
  }
  if (auto committed = connection.Run("COMMIT"); !committed) return committed;
  host->Committed();
  return {};
}

}  // namespace weft::store
