#pragma once

#include <memory>
#include <string_view>

#include "store/open.h"
#include "store/postgres/database.h"

namespace weft::store {

Result<std::unique_ptr<mesh::Store>> OpenPostgres(std::string_view url, IfMissing if_missing,
                                                  Migrations migrations = PostgresMigrations());

}  // namespace weft::store
