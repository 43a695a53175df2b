#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"

struct pg_conn;

namespace weft::store {

using PostgresHandle = std::unique_ptr<pg_conn, void (*)(pg_conn*)>;

// A postgres:// URL with our defaults. It may hold a password, which no error of these methods shows.
class PostgresAddress {
 public:
  static Result<PostgresAddress> Parse(std::string_view url);

  // Both block for at most connect_timeout a host.
  [[nodiscard]] Result<PostgresHandle> Connect() const;
  [[nodiscard]] bool Answers() const;

 private:
  explicit PostgresAddress(std::string url) : url_(std::move(url)) {}
  std::string url_;
};

// One of libpq's messages, on one line.
std::unexpected<Error> PostgresFailure(std::string_view message);

}  // namespace weft::store
