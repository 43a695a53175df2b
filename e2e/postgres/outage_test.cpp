#include <csignal>
#include <future>

#include "e2e/postgres/site.h"
#include "tests/support/expect.h"

namespace weft::test::outage_test {

class Outage : public NeedsPostgres {
 protected:
  void SetUp() override {
    NeedsPostgres::SetUp();
    if (IsSkipped()) return;
    site_.emplace();
    repo_.Commit({{"Hat.json", NodeFile("before")}});
    site_->AddSource("shop", repo_.url(), "1s");
    weft_ = site_->Start();
    ASSERT_TRUE(GetsName(*weft_, "shop/Hat", "before"));
  }

  // Side by side, since a silent server makes each take seconds.
  void ExpectEveryRouteSaysUnavailable() {
    const std::vector<std::function<HttpAnswer()>> requests{
        [&] { return CallNode(*weft_, "GET", "shop/Hat"); },
        [&] { return CallNode(*weft_, "GET", "shop/Absent"); },
        [&] { return CallNode(*weft_, "PUT", "notes/New", "{}"); },
        [&] { return CallNode(*weft_, "PATCH", "other/Absent?ifPresent=true", "{}"); },
        [&] { return CallNode(*weft_, "DELETE", "more/Absent"); },
        [&] { return weft_->Api("GET", "/api/v1/query?q=namespace:shop", kRootToken); },
        [&] { return weft_->Api("GET", "/api/v1/nodes/shop/Hat"); },
        [&] { return weft_->Probe("/readyz"); }};
    std::vector<std::future<HttpAnswer>> answers;
    for (const auto& request : requests) answers.push_back(std::async(std::launch::async, request));
    EXPECT_EQ(weft_->Probe("/healthz").status, 200);
    for (auto& pending : answers) {
      const HttpAnswer answer = pending.get();
      EXPECT_EQ(answer.status, 503) << answer.body;
      EXPECT_FALSE(answer.body.contains(PostgresServer::kPassword));
    }
    EXPECT_EQ(weft_->Metric("weft_breaker_windows_total"), 0);
  }

  void ExpectTheSourceSaysSo() {
    EXPECT_TRUE(Eventually(
        [&] { return weft_->Metric("weft_source_ready", {{"reason", "StoreUnavailable"}}) == 0; }));
    EXPECT_EQ(weft_->Metric("weft_baseline_held"), 1);
  }

  void ExpectRecoveryTo(const std::string& head) {
    EXPECT_TRUE(GetsName(*weft_, "shop/Hat", "after"));
    EXPECT_TRUE(Eventually(
        [&] { return weft_->Metric("weft_source_ready") == 1 && site_->Baseline("shop") == head; }));
    EXPECT_EQ(weft_->Probe("/readyz").status, 200);
    EXPECT_EQ(CallNode(*weft_, "PUT", "notes/New", "{}").status, 201);
    EXPECT_THAT(weft_->Log(), testing::HasSubstr("PostgreSQL"));
    EXPECT_THAT(weft_->Log(), testing::Not(testing::HasSubstr(PostgresServer::kPassword)));
  }

  GitRepo repo_;
  std::optional<Site> site_;
  std::unique_ptr<Operator> weft_;
};

TEST_F(Outage, AStoreThatIsDownIsReportedAndEverythingRecovers) {
  server().Stop(SIGINT);
  const std::string head = repo_.Commit({{"Hat.json", NodeFile("after")}});
  ExpectEveryRouteSaysUnavailable();
  ExpectTheSourceSaysSo();
  server().Start();
  ExpectRecoveryTo(head);
}

TEST_F(Outage, AStoreThatIsSilentIsReportedAndEverythingRecovers) {
  server().Freeze(true);
  const std::string head = repo_.Commit({{"Hat.json", NodeFile("after")}});
  ExpectEveryRouteSaysUnavailable();
  ExpectTheSourceSaysSo();
  server().Freeze(false);
  ExpectRecoveryTo(head);
}

TEST_F(Outage, ALongWaitForALockIsNotTakenForSilence) {
  const auto seconds_waited = [] {
    return std::stoi(PostgresServer::Sql(
        server().AdminUrl(),
        "SELECT coalesce(extract(epoch FROM now() - min(waitstart)), 0)::int FROM pg_locks"));
  };
  std::future<HttpAnswer> answer;
  {
    const WriteBarrier barrier(site_->location());
    answer = std::async(std::launch::async, [&] { return CallNode(*weft_, "PUT", "notes/New", "{}"); });
    ASSERT_TRUE(barrier.Holds(1));
    ASSERT_TRUE(Eventually([&] { return seconds_waited() >= 5; }));
  }
  EXPECT_EQ(answer.get().status, 201);
}

TEST_F(Outage, SigtermEndsAPassThatWaitsForALock) {
  const WriteBarrier barrier(site_->location());
  repo_.Commit({{"Hat.json", NodeFile("after")}});
  ASSERT_TRUE(barrier.Holds(1));
  EXPECT_EQ(weft_->Stop(SIGTERM), 0);
  EXPECT_TRUE(Eventually([&] {
    return PostgresServer::Sql(site_->location(), "SELECT count(*) FROM pg_locks WHERE NOT granted") == "0";
  })) << "the server lets go of what the pass had locked";
}

}  // namespace weft::test::outage_test
