#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "base/clock.h"
#include "store/session.h"

struct sqlite3;
struct sqlite3_stmt;

namespace weft::store {

// One connection to a file that exists, used by one thread at a time.
class SqliteConnection final : public Session {
 public:
  static Result<std::unique_ptr<SqliteConnection>> Open(const std::filesystem::path& file);
  explicit SqliteConnection(sqlite3* db) : db_(db) {}
  SqliteConnection(const SqliteConnection&) = delete;
  SqliteConnection& operator=(const SqliteConnection&) = delete;
  ~SqliteConnection() override;

  Result<> RunEach(std::string_view sql, std::size_t runs, std::span<const Value> values,
                   const OnRow& on_row) override;
  Result<> RunScript(std::string_view sql) override;
  // Gives rows until `visit` answers false. It may run other statements.
  Result<> Walk(std::string_view sql, std::span<const Value> values,
                const std::function<bool(const Row&)>& visit);

  // Rolls back whatever is open, and forgets the failure if there was one.
  void Reset();
  [[nodiscard]] bool Reusable() const;
  // Whether the file was deleted or replaced since it was opened.
  [[nodiscard]] bool FileHasMoved() const;
  // Copies the write-ahead log into the file and empties it, unless readers need it for longer than
  // `patience`.
  void Checkpoint(std::chrono::milliseconds patience);
  // Empties a page cache that has grown past what small transactions need.
  void ShrinkCache();
  // Writes a consistent, compact copy into an empty file.
  Result<> CopyTo(const std::filesystem::path& file, std::stop_token stop);

 private:
  Result<sqlite3_stmt*> Prepare(std::string_view sql);
  template <class Visit>
  Result<> Step(sqlite3_stmt* statement, std::span<const Value> values, const Visit& visit);
  std::unexpected<Error> Failed();

  sqlite3* db_;
  std::map<std::string, sqlite3_stmt*, std::less<>> statements_;
  std::optional<Error> failure_;
};

}  // namespace weft::store
