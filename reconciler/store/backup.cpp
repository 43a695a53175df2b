#include "store/backup.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "base/file.h"
#include "store/sqlite/database.h"

namespace weft::store {
namespace {

Result<> PublishCopy(const Descriptor& file, const std::string& draft, const std::filesystem::path& copy) {
  if (fsync(file.get()) != 0 || rename(draft.c_str(), copy.c_str()) != 0) {
    return FailWithErrno("cannot write " + copy.string());
  }
  const Descriptor folder(open(copy.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder || fsync(folder.get()) != 0) return FailWithErrno("cannot sync " + copy.parent_path().string());
  return {};
}

Result<> WriteCopy(SqliteConnection& source, const std::filesystem::path& copy, const std::stop_token& stop) {
  std::error_code error;
  if (std::filesystem::exists(std::filesystem::symlink_status(copy, error))) {
    return Fail(kIoError, copy.string() + " exists already, and a backup never replaces a file");
  }
  std::string draft = copy.string() + ".partial-XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return FailWithErrno("cannot write " + copy.string());
  auto done = source.CopyTo(draft, stop);
  if (done) done = PublishCopy(file, draft, copy);
  if (!done) unlink(draft.c_str());
  return done;
}

}  // namespace

Result<> Backup(const std::string& location, const std::filesystem::path& copy, const std::stop_token& stop) {
  if (IsPostgres(location))
    return Fail(kBadLocation, "this copies a SQLite store; for PostgreSQL, use pg_dump");
  if (auto named = CheckSqliteName(location); !named) return named;
  // Not through Open, which would migrate: the backup that matters most is the one from before an upgrade.
  const std::string context = "cannot back up " + Printable(location);
  const auto file = LocateSqliteFile(location, IfMissing::kFail);
  if (!file) return Fail(file, context);
  const auto source = SqliteConnection::Open(*file);
  if (!source) return Fail(source, context);
  const auto version = SqliteSchemaVersion(**source, SqliteMigrations());
  if (!version) return Fail(version, context);
  if (*version == 0) return Fail(kNoStore, context + ": the file is empty");
  // SQLite would read a relative name that starts with file: as a URI.
  return WriteCopy(**source, std::filesystem::path(".") / copy, stop);
}

}  // namespace weft::store
