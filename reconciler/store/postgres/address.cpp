#include "store/postgres/address.h"

#include <array>

#include "store/open.h"
#include "store/postgres/libpq.h"

namespace weft::store {
namespace {

// The URL comes last, so that what it says replaces these. Without the TCP settings, a peer that has vanished
// is noticed after hours.
constexpr std::array<const char*, 9> kConnectionKeywords{"fallback_application_name",
                                                         "connect_timeout",
                                                         "target_session_attrs",
                                                         "keepalives_idle",
                                                         "keepalives_interval",
                                                         "tcp_user_timeout",
                                                         "dbname",
                                                         "client_encoding",
                                                         nullptr};

std::array<const char*, 9> ConnectionValues(const std::string& url) {
  return {"weft", "4", "read-write", "10", "5", "30000", url.c_str(), "UTF8", nullptr};
}

}  // namespace

std::unexpected<Error> PostgresFailure(std::string_view message) {
  std::vector<std::string> lines;
  for (const std::string_view line : Split(Trim(message), '\n')) lines.emplace_back(Trim(line));
  return Fail(mesh::kStoreUnavailable, "PostgreSQL: " + Printable(Join(lines, " ")));
}

Result<PostgresAddress> PostgresAddress::Parse(std::string_view url) {
  if (!Pq().state()) return Fail(Pq().state());
  url = Trim(url);
  const std::size_t scheme = url.find("://") + 3;
  const std::string_view rest = url.substr(scheme);
  std::string text = FoldCase(url.substr(0, scheme)).append(rest);
  // libpq quotes what it cannot parse. And after a bare @ or / in a password, it would take the remainder for
  // a host or a database, and name that in an error.
  const auto at = rest.rfind('@');
  const bool ambiguous = at != std::string_view::npos && rest.find_first_of("@/") != at;
  PQconninfoOption* const options = ambiguous ? nullptr : Pq().conninfoParse(text.c_str(), nullptr);
  if (!options) {
    return Fail(
        kBadLocation,
        "the store's URL is not like postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, or has an "
        "option that libpq does not know. Inside a part, write @ as %40, / as %2F and % as %25");
  }
  Pq().conninfoFree(options);
  return PostgresAddress(std::move(text));
}

Result<PostgresHandle> PostgresAddress::Connect() const {
  PostgresHandle handle(Pq().connectdbParams(kConnectionKeywords.data(), ConnectionValues(url_).data(), 1),
                        Pq().finish);
  if (Pq().status(handle.get()) != CONNECTION_OK || Pq().setnonblocking(handle.get(), 1) != 0) {
    return PostgresFailure(Pq().errorMessage(handle.get()));
  }
  Pq().setNoticeProcessor(handle.get(), [](void*, const char*) {}, nullptr);
  return handle;
}

bool PostgresAddress::Answers() const {
  return Pq().pingParams(kConnectionKeywords.data(), ConnectionValues(url_).data(), 1) == PQPING_OK;
}

}  // namespace weft::store
