#include "tests/support/postgres.h"

#include <fmt/format.h>
#include <rapidcheck.h>

#include <csignal>
#include <future>

#include "mesh/query.h"
#include "mesh/records.h"
#include "store/open.h"
#include "store/postgres/connection.h"
#include "tests/support/store_writes.h"
#include "tests/support/stores.h"

namespace weft::test::postgres {

using store::IfMissing;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Postgres : public testing::Test {
 protected:
  void SetUp() override {
    if (!PostgresServer::Installed()) GTEST_SKIP() << PostgresServer::kHowToInstall;
    url_ = Server().NewStore();
    one_ = Must(store::Open(url_, IfMissing::kCreate));
    other_ = Must(store::Open(url_, IfMissing::kFail));
  }
  static PostgresServer& Server() { return PostgresServer::Shared(); }
  std::string Sql(const std::string& sql) { return PostgresServer::Sql(url_, sql); }
  bool SomeoneWaitsForALock() {
    return Eventually([&] { return Sql("SELECT count(*) FROM pg_locks WHERE NOT granted") != "0"; });
  }
  template <class Work>
  static auto Meanwhile(Work work) {
    return std::async(std::launch::async, std::move(work));
  }

  std::string url_;
  std::unique_ptr<mesh::Store> one_;
  std::unique_ptr<mesh::Store> other_;
  const std::vector<mesh::Path> type_{P("Types/T")};
};

TEST_F(Postgres, PassesOnDifferentPartitionsRunSideBySide) {
  const auto slow = BeginWith(*one_, {"partition/a"});
  Must(slow->Insert(std::vector{BareNode("A")}));
  InsertPaths(*one_, {"B"});
  InsertPaths(*other_, {"C"});
  auto same = Meanwhile([&] { return Must(mesh::GetNode(*BeginWith(*other_, {"partition/a"}), P("A"))); });
  ASSERT_TRUE(SomeoneWaitsForALock());
  Must(slow->Commit({}));
  EXPECT_TRUE(same.get()) << "a transaction sees what the one that it waited for committed";
}

TEST_F(Postgres, APruneWaitsForWhoeverFoundTheTypeAndCountsTheirInstances) {
  InsertNodes(*one_, {BareNode("Types/T")});
  const auto creator = BeginWith(*one_, {"partition/a"});
  EXPECT_THAT(Must(creator->TypesExist(type_)), ElementsAre(true));
  auto counted =
      Meanwhile([&] { return Must(BeginWith(*other_, {"partition/types"})->CountInstances(type_, 9)); });
  ASSERT_TRUE(SomeoneWaitsForALock());
  Must(creator->Insert(std::vector{BareNode("A", "Types/T")}));
  Must(creator->Commit({}));
  EXPECT_THAT(counted.get(), ElementsAre(1));
}

TEST_F(Postgres, ACreateWaitsForWhoeverCountedTheTypeAndFindsItGone) {
  InsertNodes(*one_, {BareNode("Types/T")});
  const auto pruner = BeginWith(*one_, {"partition/types"});
  EXPECT_THAT(Must(pruner->CountInstances(type_, 1)), ElementsAre(0));
  auto found = Meanwhile([&] { return Must(BeginWith(*other_, {"partition/a"})->TypesExist(type_)); });
  ASSERT_TRUE(SomeoneWaitsForALock());
  Must(pruner->Delete(type_));
  Must(pruner->Commit({}));
  EXPECT_THAT(found.get(), ElementsAre(false));
}

TEST_F(Postgres, ATypeInUseCanStillBeUpdated) {
  InsertNodes(*one_, {BareNode("Types/T")});
  const auto creator = BeginWith(*one_, {"partition/a"});
  Must(creator->TypesExist(type_));
  const auto editor = BeginWith(*other_, {"partition/types"});
  Must(editor->Update(std::vector{BareNode("types/t", "", "1")}));
  EXPECT_EQ(Failure(editor->Commit({})), "ok");
}

TEST_F(Postgres, ANewLeaderEndsItsPredecessorsTransactionsAndNobodyElses) {
  const auto follower = Must(store::Open(url_, IfMissing::kFail));
  const auto other_shard = Must(store::Open(url_, IfMissing::kFail));
  Must(one_->Lead("weft/lease"));
  Must(other_shard->Lead("weft/another"));
  const auto frozen = BeginWith(*one_, {"partition/a"});
  const auto edit = BeginWith(*follower, {"partition/b"});
  const auto shards_pass = BeginWith(*other_shard, {"partition/c"});
  Must(frozen->Insert(std::vector{BareNode("A/old")}));

  Must(other_->Lead("weft/lease"));
  InsertPaths(*other_, {"A/new"});
  EXPECT_THAT(Failure(frozen->Commit({})), StartsWith("StoreUnavailable"));
  EXPECT_EQ(Failure(edit->Commit({})), "ok");
  EXPECT_EQ(Failure(shards_pass->Commit({})), "ok");
  EXPECT_THAT(StoredPaths(*one_), ElementsAre("A/new"));
}

TEST_F(Postgres, CutConnectionsFailOpenTransactionsAndNoLaterCall) {
  InsertPaths(*one_, {"A"});
  Must(one_->AwaitChanges(0, {}));
  StoredPaths(*one_);
  const auto open = BeginWith(*other_);
  Server().CutConnections();
  EXPECT_THAT(Failure(open->Commit({})), StartsWith("StoreUnavailable"));
  InsertPaths(*one_, {"B"});
  EXPECT_THAT(StoredPaths(*one_), ElementsAre("A", "B"));
  EXPECT_EQ(Must(one_->AwaitChanges(1, {})).entries.size(), 1);
}

TEST_F(Postgres, AServerThatIsDownGivesErrorsUntilItIsBack) {
  InsertPaths(*one_, {"A"});
  Server().Stop(SIGQUIT);
  const std::vector failures{Failure(one_->Read()), Failure(one_->Begin({}, {})),
                             Failure(one_->AwaitChanges(1, {})), Failure(one_->Lead("lease")),
                             Failure(store::Open(url_, IfMissing::kFail))};
  Server().Start();
  EXPECT_THAT(failures, testing::Each(AllOf(StartsWith("StoreUnavailable"), HasSubstr("refused"),
                                            Not(HasSubstr(PostgresServer::kPassword)))));
  InsertPaths(*one_, {"B"});
  EXPECT_THAT(StoredPaths(*one_), ElementsAre("A", "B"));
}

TEST_F(Postgres, ACommitWakesListenersWithoutTheirAsking) {
  const auto address = Must(store::PostgresAddress::Parse(url_));
  const auto listener = Must(store::PostgresConnection::Open(address, "LISTEN weft_log"));
  InsertPaths(*one_, {"A"});
  EXPECT_EQ(Failure(listener->link().AwaitNotification(std::chrono::hours(1))), "ok");
}

TEST_F(Postgres, LargeNodesTravelOverTls) {
  const auto secure = Must(store::Open(url_ + "&sslmode=require", IfMissing::kFail));
  const std::string content(3 << 20, '1');
  InsertNodes(*secure, {BareNode("A", "", content)});
  EXPECT_TRUE(Must(mesh::GetNode(*Must(secure->Read()), P("A")))->node.content == content);
}

TEST_F(Postgres, NoErrorShowsThePassword) {
  const std::string wrong = std::string(url_).replace(url_.find(PostgresServer::kPassword), 4, "secret");
  EXPECT_THAT(Failure(store::Open(wrong, IfMissing::kFail)),
              AllOf(HasSubstr("password authentication failed"), Not(HasSubstr("secret"))));
  for (const char* url : {"postgres://u:a@secret@127.0.0.1/d", "postgres://u:secret/a@127.0.0.1/d",
                          "postgres://u:secret%zz@127.0.0.1/d", "postgres://u:secret@[::1/d",
                          "postgres://u:secret@127.0.0.1/d?nonsense=1"}) {
    EXPECT_THAT(Failure(store::Open(url, IfMissing::kFail)),
                AllOf(StartsWith("BadStoreLocation"), Not(HasSubstr("secret"))));
  }
}

TEST_F(Postgres, AUrlMayBeSpeltAsSecretsHoldIt) {
  InsertPaths(*one_, {"A"});
  const std::string url = " PostgreSQL" + url_.substr(url_.find(':')) + "\r\n";
  EXPECT_THAT(StoredPaths(*Must(store::Open(url, IfMissing::kFail))), ElementsAre("A"));
}

TEST_F(Postgres, ADatabaseThatCannotHoldEveryTextIsRefused) {
  const std::string url = Server().NewDatabase("ENCODING LATIN1 LOCALE_PROVIDER libc LOCALE 'C'");
  EXPECT_THAT(Failure(store::Open(url, IfMissing::kCreate)), HasSubstr("UTF8"));
}

std::string Pick(const std::vector<std::string>& choices) { return *rc::gen::elementOf(choices); }

std::string PickWord() { return Pick({"a", "A", "b", "B-", "a b", "_z", "Z", "é", "É", "10", "9", "~"}); }

std::vector<mesh::StoredNode> PickNodes() {
  std::set<mesh::Path> paths;
  for (int i = 0; i < 30; ++i) paths.insert(P("P/" + PickWord() + Pick({"", "", "/" + PickWord()})));
  std::vector<mesh::StoredNode> nodes;
  for (const mesh::Path& path : paths) {
    const std::string value = Pick({"1", "2.5", "null", '"' + PickWord() + '"'});
    nodes.push_back(BareNode(path.str(), Pick({"", "T", "t", "É"}), "{\"k\":" + value + '}'));
    nodes.back().node.name = PickWord();
  }
  return nodes;
}

std::vector<std::string> AllPages(mesh::Snapshot& view, mesh::Query query) {
  std::vector<std::string> rows;
  do {
    const mesh::Page page = Must(RunQuery(view, query));
    for (const auto& stored : page.items) rows.push_back(NodeJson(stored, query.select));
    rows.push_back(query.continue_token = page.continue_token);
  } while (!query.continue_token.empty());
  return rows;
}

TEST_F(Postgres, QueriesGiveTheSameRowsAsOnSqliteUnderALinguisticCollation) {
  ASSERT_EQ(Sql("SELECT 'a' < 'B'"), "t");
  const TestStore sqlite;
  EXPECT_TRUE(rc::check([&] {
    const auto nodes = PickNodes();
    const auto here = BeginWith(*one_);
    const auto there = BeginWith(*sqlite);
    Must(here->Insert(nodes));
    Must(there->Insert(nodes));
    const mesh::Query query = Must(mesh::ParseQuery(
        fmt::format("path:\"{}\" scope:{} {} sort:{} limit:{}", Pick({"p", "P", "P/" + PickWord()}),
                    Pick({"exact", "children", "descendants", "subtree"}),
                    Pick({"", "nodeType:t", "nodeType:É", "name:>\"" + PickWord() + '"', "-content.k:<2",
                          "id:*a* select:id"}),
                    Pick({"path", "path", "path-desc", "name", "content.k-desc"}), Pick({"3", "100"}))));
    RC_ASSERT(AllPages(*here, query) == AllPages(*there, query));
  }));
}

TEST_F(Postgres, StatementsPlannedOnEmptyTablesReadOnlyTheirPage) {
  const auto read_pages = [](mesh::Snapshot& view) {
    for (const mesh::Scope scope : {mesh::Scope::kChildren, mesh::Scope::kSubtree}) {
      Must(view.Scan({.anchor = P("A"), .scope = scope, .limit = 5}));
      Must(view.Scan({.anchor = P("A"), .scope = scope, .type = P("Rare"), .limit = 5}));
    }
    Must(view.Get(std::vector{P("A/7"), P("A/8")}));
    Must(view.Claims());
    Must(view.CountInstances(std::vector{P("Rare")}, 1));
  };
  Sql("ANALYZE weft_nodes");
  read_pages(*Must(one_->Read()));
  std::vector<mesh::StoredNode> nodes;
  for (int i = 0; i < 3000; ++i)
    nodes.push_back(BareNode(fmt::format("A/{}", i), i == 999 ? "Rare" : "Common"));
  InsertNodes(*one_, nodes);
  read_pages(*Must(one_->Read()));

  one_.reset();  // A backend reports its counts when it ends.
  const auto count = [&](const std::string& what) {
    return std::stoi(
        Sql("SELECT " + what + " FROM pg_stat_user_tables WHERE relid = 'weft_nodes'::regclass"));
  };
  ASSERT_TRUE(Eventually([&] { return count("idx_tup_fetch") >= 10; }));
  EXPECT_LT(count("idx_tup_fetch + seq_tup_read"), 100);
}

}  // namespace weft::test::postgres
