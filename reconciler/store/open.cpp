#include "store/open.h"

#include "store/postgres/store.h"
#include "store/sqlite/store.h"

namespace weft::store {

bool IsPostgres(std::string_view location) {
  return StartsWithIgnoringCase(Trim(location), "postgres://") ||
         StartsWithIgnoringCase(Trim(location), "postgresql://");
}

Result<std::unique_ptr<mesh::Store>> Open(const std::string& location, IfMissing if_missing) {
  if (location == kScratchLocation) return OpenScratchSqlite();
  if (IsPostgres(location)) return OpenPostgres(location, if_missing);
  if (const auto named = CheckSqliteName(location); !named) return Fail(named);
  return OpenSqlite(location, if_missing);
}

}  // namespace weft::store
