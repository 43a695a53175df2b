#include <fmt/format.h>

#include "e2e/docs/markdown.h"
#include "e2e/docs/reader.h"
#include "tests/support/expect.h"
#include "tests/support/postgres.h"

namespace weft::test::store_commands_test {

using testing::HasSubstr;

std::string Page() { return Must(ReadFile("docs/stores.md")); }

std::string SqlStartingWith(std::string_view start) {
  for (const CodeBlock& block : CodeBlocksIn(Page())) {
    if (block.info == "sql" && block.text.starts_with(start)) return block.text;
  }
  throw std::runtime_error(fmt::format("no SQL block starts with {}", start));
}

TEST(TheStoresPage, WorksOnSqlite) {
  const Reader reader{.mark = "sh sqlite",
                      .before = "weft run -f manifests/demo --once",
                      .environment = {{"REPORT", SqlStartingWith("SELECT")}}};
  const std::string transcript = reader.FailureIn(
      Page() +
      "```sh sqlite\nsqlite3 -readonly .weft/mesh.db \"$REPORT\" | grep 'Shop/Items/Kettle|[0-9]'\n```");
  EXPECT_TRUE(transcript.empty()) << transcript;
}

TEST(TheStoresPage, WorksOnPostgres) {
  if (!PostgresServer::Installed()) GTEST_SKIP() << PostgresServer::kHowToInstall;
  const PostgresServer server;
  PostgresServer::Sql(server.AdminUrl(), "ALTER ROLE weft RENAME TO someone_else");
  Sh({PostgresServer::Program("psql"), "-v", "ON_ERROR_STOP=1", server.AdminUrl()},
     SqlStartingWith("CREATE ROLE") + "ALTER ROLE weft CREATEDB;");
  const Reader reader{.mark = "sh postgres",
                      .before = "weft run -f manifests/demo --once --store postgres://",
                      .environment = {{"PGHOST", "127.0.0.1"},
                                      {"PGPORT", std::to_string(server.port())},
                                      {"PGUSER", "weft"},
                                      {"PGPASSWORD", "change-me"},
                                      {"PGDATABASE", "weft"}}};
  const std::string transcript = reader.FailureIn(Page());
  ASSERT_TRUE(transcript.empty()) << transcript;
  EXPECT_THAT(
      PostgresServer::Sql(fmt::format("postgres://weft:change-me@127.0.0.1:{}/weft_restored", server.port()),
                          SqlStartingWith("SELECT")),
      HasSubstr("Shop/Items/Kettle|"));
}

}  // namespace weft::test::store_commands_test
