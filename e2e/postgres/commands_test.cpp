#include <csignal>

#include "e2e/postgres/site.h"
#include "tests/support/expect.h"

namespace weft::test::commands_test {

using testing::HasSubstr;

class Commands : public OnEachStore {
 protected:
  void SetUp() override {
    files_.Write(
        {{"Hat.json",
          R"({"nodeType": "Markdown", "name": "Red hat", "content": {"price": 1.10, "tags": ["a", "b"]}})"},
         {"Cap.json", NodeFile("Cap")}});
    ASSERT_EQ(Run({"sync", files_.path(), "--partition", "Shop"}).code, 0);
  }
  Exit Run(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--store", store_.location()});
    return Weft(std::move(arguments));
  }
  const Workspace files_;
};
INSTANTIATE_TEST_SUITE_P(, Commands, EachStore(), testing::PrintToStringParamName());

TEST_P(Commands, GetPrintsANodeOrSaysThatThereIsNone) {
  EXPECT_THAT(Run({"get", "shop/hat"}).out, HasSubstr("\n  \"name\": \"Red hat\",\n"));
  EXPECT_THAT(Run({"get", "shop/hat"}).out, HasSubstr(R"("price": 1.10)"));
  EXPECT_THAT(Run({"get", "shop/hat", "-o", "json"}).out, HasSubstr(R"("price":1.10)"));
  const Exit absent = Run({"get", "Shop/Fez", "-o", "json"});
  EXPECT_EQ(absent.code, 1);
  EXPECT_EQ(absent.out, "");
  EXPECT_THAT(absent.err, HasSubstr("no node at \"Shop/Fez\""));
  EXPECT_EQ(Run({"get", "Shop//Hat"}).code, 2);
}

TEST_P(Commands, QueryPrintsATableOrAnArray) {
  EXPECT_EQ(Run({"query", "namespace:Shop", "select:id,content.tags"}).out,
            "ID    CONTENT.TAGS\nCap\nHat   a, b\n");
  EXPECT_EQ(Json::parse(Run({"query", "namespace:Shop sort:id-desc select:id", "-o", "json"}).out),
            Json::parse(R"([{"id": "Hat"}, {"id": "Cap"}])"));
  const Exit none = Run({"query", "path:Shop/Fez", "-o", "json"});
  EXPECT_EQ(none.code, 0);
  EXPECT_EQ(none.out, "[]\n");
  const Exit unanchored = Run({"query", "name:Cap"});
  EXPECT_EQ(unanchored.code, 2);
  EXPECT_THAT(unanchored.err, HasSubstr("UnanchoredQuery"));
}

// Runs the commands of docs/stores.md as they are printed there.
class Manual : public NeedsPostgres {
 protected:
  void Run(const std::string& block_with,
           std::map<std::string, std::optional<std::string>> environment = {}) {
    const std::string page = Must(ReadFile("docs/stores.md"));
    const auto at = page.find(block_with);
    ASSERT_NE(at, std::string::npos);
    const auto start = page.find('\n', page.rfind("```", at));
    environment["PATH"] =
        WeftBinary().parent_path().string() + ':' + PostgresServer::Program("") + ':' + std::getenv("PATH");
    const Exit exit =
        Must(RunCommand({.arguments = {"sh", "-ec", page.substr(start, page.find("```", at) - start)},
                         .environment = std::move(environment),
                         .directory = folder_.path()}));
    ASSERT_EQ(exit.code, 0) << exit.err;
  }
  // A node from git and one from the API, which only a backup can bring back.
  std::unique_ptr<Operator> StartWithNodes(const std::string& location) {
    folder_.Write({{"tokens.csv", kRootToken + ",root,1,weft:admins\n"}, {"none/.keep", ""}});
    auto weft = std::make_unique<Operator>(std::vector<std::string>{
        "-f", folder_ / "none", "--token-file", folder_ / "tokens.csv", "--store", location});
    repo_.Commit({{"Hat.json", NodeFile("hat")}});
    EXPECT_EQ(Sync(location)["outcome"], "Imported");
    EXPECT_EQ(CallNode(*weft, "PUT", "shop/Note", NodeFile("kept")).status, 201);
    return weft;
  }
  Json Sync(const std::string& location) {
    return WeftJson({"sync", repo_.path(), "--ref", "main", "--partition", "shop", "--store", location});
  }
  void ExpectRestored(const std::string& location) {
    EXPECT_EQ(WeftJson({"get", "shop/Note", "--store", location})["name"], "kept");
    repo_.Commit({{"Cap.json", NodeFile("cap")}});
    EXPECT_EQ(Sync(location)["created"], 1);
  }

  const Workspace folder_;
  const GitRepo repo_;
};

TEST_F(Manual, ASqliteBackupTakenWhileRunningRestoresOverACrashedStore) {
  const std::string location = folder_ / ".weft/mesh.db";
  const auto weft = StartWithNodes(location);
  Run("weft backup mesh-backup.db");
  ASSERT_EQ(CallNode(*weft, "PUT", "shop/Note", NodeFile("after the backup")).status, 200);
  weft->Stop(SIGKILL);
  Run("cp mesh-backup.db");
  ExpectRestored(location);
}

TEST_F(Manual, APostgresDumpTakenWhileRunningRestoresIntoANewDatabase) {
  const std::string dumped = server().NewDatabase();
  const auto weft = StartWithNodes(dumped);
  const std::map<std::string, std::optional<std::string>> environment{
      {"PGHOST", "127.0.0.1"},
      {"PGPORT", std::to_string(server().port())},
      {"PGUSER", "weft"},
      {"PGPASSWORD", std::string(PostgresServer::kPassword)},
      {"PGDATABASE", PostgresServer::Sql(dumped, "SELECT current_database()")}};
  Run("pg_dump --format", environment);
  ASSERT_EQ(CallNode(*weft, "PUT", "shop/Note", NodeFile("after the backup")).status, 200);
  Run("pg_restore --", environment);
  ExpectRestored(dumped + "&dbname=weft_restored");
}

}  // namespace weft::test::commands_test
