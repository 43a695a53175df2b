#pragma once

#include <filesystem>
#include <memory>

#include "store/open.h"
#include "store/schema.h"
#include "store/sqlite/connection.h"
#include "store/sqlite/writer_lock.h"

namespace weft::store {

Migrations SqliteMigrations();

// Taken for a file's name, a mistyped URL would give an empty store, and its password would be shown.
Result<> CheckSqliteName(std::string_view location);

// The file's absolute name with links resolved, so that every process puts the lock beside the same file.
// With kCreate, a missing one is made empty and private.
Result<std::filesystem::path> LocateSqliteFile(const std::filesystem::path& file, IfMissing if_missing);

// 0 for an empty database. Another program's database, and a newer schema, are refused.
Result<std::int64_t> SqliteSchemaVersion(SqliteConnection& connection, Migrations migrations);

// Brings the file to the newest schema and to WAL mode. One that is there already is only read.
Result<> PrepareSqliteFile(SqliteConnection& connection, WriterLock& lock, IfMissing if_missing,
                           Migrations migrations);

}  // namespace weft::store
