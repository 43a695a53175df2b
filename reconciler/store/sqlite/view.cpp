#include "store/sqlite/view.h"

#include "store/change_log.h"
#include "store/node_row.h"

namespace weft::store {
namespace {

constexpr std::size_t kRowsPerInsert = 32;
constexpr std::size_t kRowsWorthAThread = 256;

// OR FAIL spares SQLite a journal for each statement. A failure ends the whole transaction anyway.
std::string InsertStatement(std::size_t rows) {
  const std::string row = '(' + Join(std::vector<std::string>(kWrittenColumnCount, "?"), ",") + ')';
  return "INSERT OR FAIL INTO weft_nodes (" + std::string(kWrittenColumns) + ") VALUES " +
         Join(std::vector(rows, row), ",");
}

class InsertBatch {
 public:
  explicit InsertBatch(std::vector<mesh::StoredNode> nodes) : nodes_(std::move(nodes)) {
    for (const mesh::StoredNode& stored : nodes_) values_.AddNode(stored);
  }

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }

  Result<> WriteTo(SqliteConnection& connection) const {
    static const std::string kMany = InsertStatement(kRowsPerInsert);
    static const std::string kOne = InsertStatement(1);
    const std::size_t rest = size() % kRowsPerInsert;
    const auto values = values_.all();
    if (const auto most = values.first(values.size() - rest * kWrittenColumnCount); !most.empty()) {
      if (auto ran = connection.RunEach(kMany, size() / kRowsPerInsert, most, {}); !ran) return ran;
    }
    return connection.RunEach(kOne, rest, values.last(rest * kWrittenColumnCount), {});
  }

 private:
  const std::vector<mesh::StoredNode> nodes_;
  Values values_{nodes_.size() * kWrittenColumnCount};
};

}  // namespace

SqliteConnection* SqliteView::Connection() {
  if (inserter_.joinable()) inserter_.join();
  return host_ ? &host_->connection() : nullptr;
}

Result<> SqliteView::RunEach(std::string_view sql, std::size_t runs, std::span<const Value> values,
                             const OnRow& on_row) {
  SqliteConnection* const connection = Connection();
  return connection ? connection->RunEach(sql, runs, values, on_row) : TransactionEnded();
}

// Walks an index, and on meeting a grandchild seeks past its whole folder. An index by parent would save
// those seeks, and cost every import more.
Result<> SqliteView::ScanChildren(const mesh::Range& range, const KeyRange& keys,
                                  std::vector<mesh::StoredNode>& found) {
  SqliteConnection* const connection = Connection();
  if (!connection) return TransactionEnded();
  const std::string sql = std::string("SELECT path_key, id FROM weft_nodes WHERE ") +
                          (range.type ? "type_key = $3 AND " : "") +
                          "path_key >= $1 AND path_key < $2 ORDER BY path_key";
  const std::string type = range.type ? range.type->Folded() : "";
  std::vector<Value> ids;
  for (std::string next = keys.from; !next.empty();) {
    const std::string from = std::exchange(next, {});
    const std::array<Value, 3> values{from, keys.to, type};
    auto walked = connection->Walk(sql, std::span(values).first(range.type ? 3 : 2), [&](const Row& row) {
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

// SQLite has a core to itself while the caller makes the next batch and frees the last.
Result<> SqliteView::Insert(std::vector<mesh::StoredNode> nodes) {
  const auto batch = std::make_shared<const InsertBatch>(std::move(nodes));
  SqliteConnection* const connection = Connection();
  if (!connection) return TransactionEnded();
  if (batch->size() < kRowsWorthAThread || connection->failed()) return batch->WriteTo(*connection);
  const auto last = std::exchange(inserted_, batch);
  inserter_ = std::jthread([connection, rows = batch.get()] { std::ignore = rows->WriteTo(*connection); });
  return {};
}

Result<> SqliteView::Commit(const mesh::ChangeSet& changes) {
  if (!Connection()) return TransactionEnded();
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
