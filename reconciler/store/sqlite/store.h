#pragma once

#include <filesystem>
#include <memory>

#include "store/open.h"
#include "store/sqlite/database.h"

namespace weft::store {

Result<std::unique_ptr<mesh::Store>> OpenSqlite(const std::filesystem::path& file, IfMissing if_missing,
                                                Migrations migrations = SqliteMigrations());
Result<std::unique_ptr<mesh::Store>> OpenScratchSqlite();

}  // namespace weft::store
