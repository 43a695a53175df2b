#include "store/sqlite/database.h"

#include <sys/stat.h>

#include <array>

namespace weft::store {
namespace {

// Rows go into a rowid table, which fills its pages in whatever order paths arrive, and keeps large content
// out of the trees that are searched. Content is the last column, so that reading the others never walks it.
constexpr std::array<std::string_view, 1> kSqliteMigrations{R"(
CREATE TABLE weft_schema (version INTEGER NOT NULL);
INSERT INTO weft_schema VALUES (0);

CREATE TABLE weft_nodes (
  id INTEGER PRIMARY KEY, path_key TEXT, type_key TEXT, path TEXT, node_type TEXT,
  name TEXT, description TEXT, category TEXT, icon TEXT, sort_order INTEGER,
  version INTEGER, modified INTEGER, modified_by TEXT,
  owner TEXT, file TEXT, blob_id BLOB, claim INTEGER, edited INTEGER, content TEXT);
CREATE UNIQUE INDEX weft_nodes_by_path ON weft_nodes (path_key);
CREATE INDEX weft_nodes_by_type ON weft_nodes (type_key, path_key);
CREATE INDEX weft_nodes_claimed ON weft_nodes (path_key) WHERE claim <> 0;

CREATE TABLE weft_records (shelf TEXT NOT NULL, key BLOB NOT NULL, value BLOB NOT NULL, UNIQUE (shelf, key));

CREATE TABLE weft_log (position INTEGER PRIMARY KEY, bytes_so_far INTEGER NOT NULL, entry BLOB NOT NULL);
INSERT INTO weft_log VALUES (0, 0, x'');

CREATE VIEW nodes AS SELECT
  path, path_key, nullif(node_type, '') AS node_type, nullif(name, '') AS name,
  nullif(description, '') AS description, nullif(category, '') AS category, nullif(icon, '') AS icon,
  sort_order, nullif(content, '') AS content, version,
  strftime('%Y-%m-%dT%H:%M:%SZ', modified / 1000000, 'unixepoch') AS last_modified,
  modified_by AS last_modified_by, owner AS source, nullif(file, '') AS file,
  CASE claim WHEN 0 THEN 'Include' WHEN 1 THEN 'ExcludeThisOnly' ELSE 'ExcludeThisAndChildren' END
    AS sync_behavior,
  edited
FROM weft_nodes;
)"};

Result<bool> IsInWalMode(SqliteConnection& connection, std::string_view pragma) {
  bool wal = false;
  const auto ran =
      connection.Run(pragma, {}, [&](std::size_t, const Row& row) { wal = row.Text(0) == "wal"; });
  if (!ran) return Fail(ran);
  return wal;
}

Result<> UpgradeSqliteFile(SqliteConnection& connection, Migrations migrations) {
  const auto wal = IsInWalMode(connection, "PRAGMA journal_mode = WAL");
  if (!wal) return Fail(wal);
  if (!*wal) return Fail(mesh::kStoreUnavailable, "its file system cannot hold a write-ahead log");
  if (auto begun = connection.Run("BEGIN IMMEDIATE"); !begun) return begun;
  const auto version = SqliteSchemaVersion(connection, migrations);
  if (!version) return Fail(version);
  if (auto migrated = Migrate(connection, *version, migrations); !migrated) return migrated;
  return connection.Run("COMMIT");
}

}  // namespace

Migrations SqliteMigrations() { return kSqliteMigrations; }

Result<> CheckSqliteName(std::string_view location) {
  if (Trim(location).empty() || location.contains("://") || FoldCase(location).contains("password=") ||
      (location.contains(':') && location.contains('@'))) {
    return Fail(kBadLocation, "the store must be the name of a SQLite file, or a postgres:// URL");
  }
  return {};
}

Result<std::filesystem::path> LocateSqliteFile(const std::filesystem::path& file, IfMissing if_missing) {
  std::error_code error;
  if (if_missing == IfMissing::kCreate && !std::filesystem::exists(file, error)) {
    if (file.has_parent_path()) std::filesystem::create_directories(file.parent_path(), error);
    if (error) return Fail(mesh::kStoreUnavailable, "cannot create its folder: " + error.message());
    // Not open and close: closing any descriptor of a file drops the locks that SQLite holds on it.
    if (mknod(file.c_str(), S_IFREG | 0600, 0) != 0 && errno != EEXIST) {
      return Fail(mesh::kStoreUnavailable, FailWithErrno("cannot create it").error().message);
    }
  }
  auto resolved = std::filesystem::canonical(file, error);
  if (error == std::errc::no_such_file_or_directory) return Fail(kNoStore, "there is no such file");
  if (error) return Fail(mesh::kStoreUnavailable, error.message());
  if (!std::filesystem::is_regular_file(resolved, error)) {
    return Fail(kBadLocation, "it is not a file; name one, such as mesh.db");
  }
  return resolved;
}

Result<std::int64_t> SqliteSchemaVersion(SqliteConnection& connection, Migrations migrations) {
  std::int64_t objects = 0;
  bool ours = false;
  const auto listed = connection.Run("SELECT name FROM sqlite_schema", {}, [&](std::size_t, const Row& row) {
    ++objects;
    ours = ours || row.Text(0) == "weft_schema";
  });
  if (!listed) return Fail(listed);
  if (objects == 0) return 0;
  if (!ours) return Fail(kBadLocation, "it is another program's SQLite database");
  auto version = connection.Number(kSelectVersion);
  if (!version) return version;
  if (const auto known = CheckVersion(*version, migrations); !known) return Fail(known);
  return version;
}

Result<> PrepareSqliteFile(SqliteConnection& connection, WriterLock& lock, IfMissing if_missing,
                           Migrations migrations) {
  const auto version = SqliteSchemaVersion(connection, migrations);
  if (!version) return Fail(version);
  if (*version == 0 && if_missing == IfMissing::kFail) return Fail(kNoStore, "the file is empty");
  const auto wal = IsInWalMode(connection, "PRAGMA journal_mode");
  if (!wal) return Fail(wal);
  if (*wal && *version == std::ssize(migrations)) return {};

  const auto held = lock.Acquire({});
  if (!held) return Fail(held);
  auto upgraded = UpgradeSqliteFile(connection, migrations);
  connection.Reset();
  return upgraded;
}

}  // namespace weft::store
