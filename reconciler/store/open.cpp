#include "store/open.h"

#include "store/sqlite/store.h"

namespace weft::store {

bool IsPostgres(std::string_view location) {
  return StartsWithIgnoringCase(Trim(location), "postgres://") ||
         StartsWithIgnoringCase(Trim(location), "postgresql://");
}

Result<std::unique_ptr<mesh::Store>> Open(const std::string& location, IfMissing if_missing) {
  if (location == kScratchLocation) return OpenScratchSqlite();
  // Taken for a file's name, a mistyped URL would give an empty store, and its password would be shown.
  if (Trim(location).empty() || location.contains("://") || FoldCase(location).contains("password=")) {
    return Fail(kBadLocation, "the store must be the name of a SQLite file, or a postgres:// URL");
  }
  return OpenSqlite(location, if_missing);
}

}  // namespace weft::store
