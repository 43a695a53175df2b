#include <fmt/format.h>

#include <csignal>

#include "e2e/postgres/site.h"
#include "e2e/support/cluster.h"
#include "tests/support/expect.h"

namespace weft::test::leader_test {

// The chart with its PostgreSQL values, on a real API server.
class Leaders : public NeedsPostgres {
 protected:
  void SetUp() override {
    NeedsPostgres::SetUp();
    if (IsSkipped()) return;
    if (!Cluster::Available()) GTEST_SKIP() << Cluster::kHowToGet;
    url_ = server().NewStore();
    ns_ = Cluster::Shared().NewNamespace("shop");
    Cluster::Shared().Must2xx("POST", "/api/v1/namespaces/" + ns_ + "/secrets",
                              {{"metadata", {{"name", "database"}}}, {"stringData", {{"uri", url_ + '\n'}}}});
    release_.emplace(Cluster::Shared(), ns_,
                     "{replicaCount: 2, store: {postgres: {existingSecret: database}}}");
  }

  std::unique_ptr<Operator> Start() {
    return release_->Start({"--allow-local=" + repo_.path().string(), "--lease-duration=4s",
                            "--lease-renew-deadline=3500ms", "--lease-retry-period=200ms"});
  }
  void CreateSource() {
    Cluster::Shared().Must2xx("POST", "/apis/weft.dev/v1alpha1/namespaces/" + ns_ + "/syncsources",
                              {{"apiVersion", "weft.dev/v1alpha1"},
                               {"kind", "SyncSource"},
                               {"metadata", {{"name", "shop"}}},
                               {"spec", {{"url", repo_.url()}, {"partition", "shop"}, {"interval", "1s"}}}});
  }
  std::string Names() {
    return PostgresServer::Sql(
        url_, "SELECT string_agg(name, ' ' ORDER BY path_key) FROM nodes WHERE path LIKE 'shop/%'");
  }
  static bool Leads(const Operator& replica) { return replica.Metric("leader_election_master_status") == 1; }

  std::string url_;
  std::string ns_;
  GitRepo repo_;
  std::optional<Release> release_;
};

TEST_F(Leaders, OneFrozenInsideACopyNeitherHoldsUpItsSuccessorNorUndoesItsWork) {
  repo_.Commit({{"A.json", NodeFile("first")}});
  CreateSource();
  const auto frozen = Start();
  ASSERT_TRUE(Eventually([&] { return Names() == "first"; })) << frozen->Log();
  const auto successor = Start();
  {
    const WriteBarrier barrier(url_);
    repo_.Commit({{"B.json", NodeFile("stale")}});
    ASSERT_TRUE(barrier.Holds(1));
    ASSERT_TRUE(Leads(*frozen));
    frozen->Signal(SIGSTOP);
  }
  const std::string head =
      repo_.Commit({{"A.json", NodeFile("new")}, {"C.json", NodeFile("new")}, {"B.json", std::nullopt}});
  ASSERT_TRUE(Eventually([&] { return Names() == "new new"; })) << successor->Log();
  const auto writes = [&] {
    return PostgresServer::Sql(url_, "SELECT path, xmin FROM weft_nodes ORDER BY path_key");
  };
  const std::string before = writes();

  frozen->Signal(SIGCONT);
  ASSERT_TRUE(Eventually([&] { return !Leads(*frozen) && !frozen->Metric("weft_source_ready"); }));
  EXPECT_EQ(frozen->Probe("/readyz").status, 200);
  EXPECT_EQ(frozen->Stop(SIGTERM), 0);
  EXPECT_EQ(writes(), before);
  EXPECT_TRUE(Eventually([&] { return BaselineIn(url_, ns_ + "/shop") == head; }));

  const std::string shown =
      frozen->Log() + successor->Log() + Must(ReadFile(fmt::format("/proc/{}/cmdline", successor->pid())));
  EXPECT_THAT(shown, testing::HasSubstr("--kubernetes"));
  EXPECT_THAT(shown, testing::Not(testing::HasSubstr(PostgresServer::kPassword)));
}

}  // namespace weft::test::leader_test
