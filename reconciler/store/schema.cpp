#include "store/schema.h"

#include <fmt/format.h>

#include "store/open.h"

namespace weft::store {

Result<> CheckVersion(std::int64_t version, Migrations migrations) {
  if (version <= std::ssize(migrations)) return {};
  return Fail(kNewerSchema,
              fmt::format("the store has schema version {}, and this Weft knows only {}: upgrade Weft, or "
                          "restore a backup from before the store was upgraded",
                          version, migrations.size()));
}

Result<> Migrate(Session& session, std::int64_t version, Migrations migrations) {
  if (auto known = CheckVersion(version, migrations); !known) return known;
  for (const std::string_view script : migrations.subspan(version)) {
    if (const auto ran = session.RunScript(script); !ran) return Fail(ran, "cannot set up the schema");
  }
  return session.Run("UPDATE weft_schema SET version = $1", {std::ssize(migrations)});
}

}  // namespace weft::store
