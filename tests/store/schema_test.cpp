#include <future>

#include "base/file.h"
#include "store/change_log.h"
#include "store/postgres/store.h"
#include "store/sqlite/store.h"
#include "tests/support/postgres.h"
#include "tests/support/store_writes.h"
#include "tests/support/stores.h"
#include "tests/support/workspace.h"

namespace weft::test::schema {

using store::IfMissing;
using testing::ElementsAre;
using testing::StartsWith;

class Schema : public testing::TestWithParam<StoreKind> {
 protected:
  static bool IsSqlite() { return GetParam() == StoreKind::kSqlite; }
  Result<std::unique_ptr<mesh::Store>> Open(IfMissing if_missing = IfMissing::kCreate) {
    return store::Open(location_, if_missing);
  }
  // As a later Weft, which has one more migration.
  Result<std::unique_ptr<mesh::Store>> OpenWith(std::string_view migration) {
    const auto released = IsSqlite() ? store::SqliteMigrations() : store::PostgresMigrations();
    migrations_.assign(released.begin(), released.end());
    migrations_.push_back(migration);
    return IsSqlite() ? store::OpenSqlite(location_, IfMissing::kFail, migrations_)
                      : store::OpenPostgres(location_, IfMissing::kFail, migrations_);
  }
  std::string Sql(const std::string& sql) {
    if (!IsSqlite()) return PostgresServer::Sql(location_, sql);
    std::string text;
    Must(
        Must(store::SqliteConnection::Open(location_))->Run(sql, {}, [&](std::size_t, const store::Row& row) {
          text = row.Text(0);
        }));
    return text;
  }

  const Workspace folder_;
  const std::string location_ = IsSqlite() ? folder_ / "new/mesh.db" : PostgresServer::Shared().NewStore();
  std::vector<std::string_view> migrations_;
};
INSTANTIATE_TEST_SUITE_P(, Schema, EachStore(), testing::PrintToStringParamName());

TEST_P(Schema, AStoreThatWasNeverSetUpStaysSoForAReader) {
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_THAT(Failure(Open(IfMissing::kFail)), StartsWith("NoStore"));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_P(Schema, ProcessesThatStartTogetherAllOpenIt) {
  std::vector<std::future<void>> starts;
  for (const char* path : {"A", "B", "C", "D"}) {
    starts.push_back(std::async(std::launch::async, [&, path] { InsertPaths(*Must(Open()), {path}); }));
  }
  for (auto& start : starts) start.get();
  EXPECT_THAT(StoredPaths(*Must(Open())), ElementsAre("A", "B", "C", "D"));
}

TEST_P(Schema, AMigrationRunsOnceAndKeepsTheNodes) {
  InsertPaths(*Must(Open()), {"A"});
  for (int start = 0; start < 2; ++start) {
    EXPECT_THAT(StoredPaths(*Must(OpenWith("UPDATE weft_nodes SET version = version + 1"))),
                ElementsAre("A"));
  }
  EXPECT_EQ(Sql("SELECT version FROM nodes"), "2");
}

TEST_P(Schema, AMigrationThatFailsChangesNothing) {
  InsertPaths(*Must(Open()), {"A"});
  EXPECT_THAT(Failure(OpenWith("DELETE FROM weft_nodes; SELECT no_such_column")),
              StartsWith("StoreUnavailable"));
  EXPECT_THAT(StoredPaths(*Must(Open())), ElementsAre("A"));
}

TEST_P(Schema, ANewerSchemaIsRefusedUntouched) {
  Must(Open());
  Must(OpenWith("SELECT 1"));
  const auto state = [&] {
    return IsSqlite() ? Must(ReadFile(location_)) : Sql("SELECT xmin, * FROM weft_schema");
  };
  const std::string before = state();
  EXPECT_THAT(Failure(Open()), StartsWith("NewerSchema"));
  EXPECT_TRUE(state() == before);
}

TEST_P(Schema, ARunningProcessStopsUsingAStoreThatANewerOneHasMigrated) {
  const auto running = Must(Open());
  Must(OpenWith("SELECT 1"));
  EXPECT_THAT(Failure(running->Begin({}, {})), StartsWith("NewerSchema"));
  EXPECT_THAT(Failure(running->Read()), StartsWith("NewerSchema"));
}

TEST_P(Schema, TheViewShowsNodesAndCannotBeWritten) {
  mesh::StoredNode hat = BareNode("Shop/Hat", "Product", R"({"price":5})");
  hat.origin = {{"shop", "catalog"}, "Hat.json"};
  hat.last_modified = std::chrono::sys_days(std::chrono::year(2027) / 1 / 2);
  InsertNodes(*Must(Open()), {hat});
  EXPECT_EQ(
      Sql("SELECT path || ' ' || node_type || ' ' || source || ' ' || file || ' ' || sync_behavior || ' ' || "
          "(content ->> 'price') FROM nodes WHERE path_key = 'shop/hat' AND name IS NULL AND NOT edited "
          "AND last_modified = '2027-01-02T00:00:00Z'"),
      "Shop/Hat Product shop/catalog Hat.json Include 5");
  EXPECT_ANY_THROW(Sql("DELETE FROM nodes"));
  EXPECT_ANY_THROW(Sql("UPDATE nodes SET path = 'x'"));
}

TEST_P(Schema, TheLogKeepsABoundedNumberOfEntries) {
  const auto opened = Must(Open());
  Sql("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 12000) "
      "INSERT INTO weft_log SELECT i, i, '' FROM n");
  InsertPaths(*opened, {"A"});
  EXPECT_EQ(Sql("SELECT count(*) FROM weft_log"), std::to_string(store::kLogEntries));
}

}  // namespace weft::test::schema
