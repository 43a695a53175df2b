#include "store/sqlite/connection.h"

#include <sqlite3.h>

#include <algorithm>
#include <system_error>

#include "mesh/store.h"

namespace weft::store {
namespace {

// Our own writers queue elsewhere. This covers recovery after a crash, and other programs' locks.
constexpr int kBusyMilliseconds = 30'000;

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}
  [[nodiscard]] bool IsNull(int column) const override {
    return sqlite3_column_type(statement_, column) == SQLITE_NULL;
  }
  [[nodiscard]] std::int64_t Integer(int column) const override {
    return sqlite3_column_int64(statement_, column);
  }
  [[nodiscard]] std::string_view Text(int column) const override {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* statement_;
};

// SQLite has its own only from 3.43.
void OctetLength(sqlite3_context* call, int, sqlite3_value** arguments) {
  sqlite3_result_int(call, sqlite3_value_bytes(arguments[0]));
}

int Bind(sqlite3_stmt* statement, int index, const Value& value) {
  // A null pointer would bind NULL, whatever the length.
  const auto start = [](std::string_view text) { return text.empty() ? "" : text.data(); };
  return std::visit(
      Overloaded{[&](std::monostate) { return sqlite3_bind_null(statement, index); },
                 [&](std::int64_t number) { return sqlite3_bind_int64(statement, index, number); },
                 [&](std::string_view text) {
                   return sqlite3_bind_text64(statement, index, start(text), text.size(), SQLITE_STATIC,
                                              SQLITE_UTF8);
                 },
                 [&](Bytes bytes) {
                   return sqlite3_bind_blob64(statement, index, start(bytes.data), bytes.data.size(),
                                              SQLITE_STATIC);
                 }},
      value);
}

}  // namespace

Result<std::unique_ptr<SqliteConnection>> SqliteConnection::Open(const std::filesystem::path& file) {
  // Its statistics would put every allocation of every connection under one lock.
  [[maybe_unused]] static const int kConfigured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* db = nullptr;
  const int code = sqlite3_open_v2(file.c_str(), &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  auto connection = std::make_unique<SqliteConnection>(db);
  if (code != SQLITE_OK) return connection->Failed();
  sqlite3_busy_timeout(db, kBusyMilliseconds);
  if (sqlite3_create_function(db, "octet_length", 1, SQLITE_UTF8, nullptr, OctetLength, nullptr, nullptr) !=
      SQLITE_OK) {
    return connection->Failed();
  }
  return connection;
}

SqliteConnection::~SqliteConnection() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(db_);
}

std::unexpected<Error> SqliteConnection::Failed() {
  std::string message = std::string("SQLite: ") + sqlite3_errmsg(db_);
  const int code = sqlite3_errcode(db_);
  if (const int cause = sqlite3_system_errno(db_);
      cause != 0 && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN)) {
    message += ": " + std::generic_category().message(cause);
  }
  failure_ = Error{code == SQLITE_INTERRUPT ? kCancelled : mesh::kStoreUnavailable, std::move(message)};
  return std::unexpected(*failure_);
}

Result<sqlite3_stmt*> SqliteConnection::Prepare(std::string_view sql) {
  if (failure_) return std::unexpected(*failure_);
  if (const auto known = statements_.find(sql); known != statements_.end()) return known->second;
  // To SQLite, $2 is a name, numbered by where it first appears; ?2 is the second parameter.
  std::string text(sql);
  std::ranges::replace(text, '$', '?');
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v3(db_, text.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr) !=
      SQLITE_OK) {
    return Failed();
  }
  return statements_.emplace(sql, statement).first->second;
}

template <class Visit>
Result<> SqliteConnection::Step(sqlite3_stmt* statement, std::span<const Value> values, const Visit& visit) {
  for (int index = 0; const Value& value : values) {
    if (Bind(statement, ++index, value) != SQLITE_OK) return Failed();
  }
  const SqliteRow row(statement);
  int code = sqlite3_step(statement);
  while (code == SQLITE_ROW && visit(row)) code = sqlite3_step(statement);
  Result<> result = code == SQLITE_ROW || code == SQLITE_DONE ? Result<>() : Failed();
  sqlite3_reset(statement);
  return result;
}

Result<> SqliteConnection::RunEach(std::string_view sql, std::size_t runs, std::span<const Value> values,
                                   const OnRow& on_row) {
  const auto statement = Prepare(sql);
  if (!statement) return Fail(statement);
  for (std::size_t run = 0; run < runs; ++run) {
    const std::size_t share = values.size() / runs;
    auto stepped = Step(*statement, values.subspan(run * share, share), [&](const Row& row) {
      if (on_row) on_row(run, row);
      return true;
    });
    if (!stepped) return stepped;
  }
  return {};
}

Result<> SqliteConnection::Walk(std::string_view sql, std::span<const Value> values,
                                const std::function<bool(const Row&)>& visit) {
  const auto statement = Prepare(sql);
  if (!statement) return Fail(statement);
  if (auto stepped = Step(*statement, values, visit); !stepped) return stepped;
  if (failure_) return std::unexpected(*failure_);
  return {};
}

Result<> SqliteConnection::RunScript(std::string_view sql) {
  if (failure_) return std::unexpected(*failure_);
  if (sqlite3_exec(db_, std::string(sql).c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) return Failed();
  return {};
}

void SqliteConnection::Reset() {
  failure_.reset();
  if (!sqlite3_get_autocommit(db_)) std::ignore = Run("ROLLBACK");
}

bool SqliteConnection::Reusable() const { return !failure_ && sqlite3_get_autocommit(db_); }

bool SqliteConnection::FileHasMoved() const {
  int moved = 0;
  sqlite3_file_control(db_, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

void SqliteConnection::Checkpoint(std::chrono::milliseconds patience) {
  sqlite3_busy_timeout(db_, static_cast<int>(patience.count()));
  sqlite3_wal_checkpoint_v2(db_, "main", SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  sqlite3_busy_timeout(db_, kBusyMilliseconds);
}

void SqliteConnection::ShrinkCache() {
  constexpr int kKeptBytes = 1 << 20;
  int bytes = 0;
  int most = 0;
  sqlite3_db_status(db_, SQLITE_DBSTATUS_CACHE_USED, &bytes, &most, 0);
  if (bytes > kKeptBytes) sqlite3_db_release_memory(db_);
}

Result<> SqliteConnection::CopyTo(const std::filesystem::path& file, std::stop_token stop) {
  const auto stopped = [](void* token) -> int {
    return static_cast<std::stop_token*>(token)->stop_requested();
  };
  sqlite3_progress_handler(db_, 10, stopped, &stop);
  auto copied = Run("VACUUM INTO $1", {file.native()});
  sqlite3_progress_handler(db_, 0, nullptr, nullptr);
  return copied;
}

}  // namespace weft::store
