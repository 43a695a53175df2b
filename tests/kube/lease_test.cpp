#include "kube/lease.h"

#include <atomic>
#include <thread>

#include "base/pause.h"
#include "kube/election.h"
#include "tests/kube/scripted_transport.h"
#include "tests/support/expect.h"
#include "tests/support/manual_clock.h"

namespace weft::test::lease_test {
namespace {

using kube::Response;
using namespace std::chrono_literals;

Instant Deadline() { return ManualClock().Now() + 24h; }

// One Lease, with the server's checks of versions.
class Leases : public testing::Test {
 protected:
  Result<Response> Answer(const kube::Request& request) {
    if (down_) return Fail(kube::kUnavailable, "down");
    const bool exists = !stored_.is_null();
    if (!exists && request.method != "POST") return Response{404, R"({"details":{"name":"weft"}})"};
    if (request.method != "GET") {
      Json object = Json::parse(request.body);
      if (exists && object["metadata"]["resourceVersion"] != stored_["metadata"]["resourceVersion"])
        return Response{409};
      object["metadata"]["resourceVersion"] = std::to_string(++version_);
      stored_ = object;
    }
    return Response{200, DumpJson(stored_)};
  }
  kube::Lease Replica(const std::string& name, const Clock& clock) {
    return {client_, {"shop", "weft"}, name, 15s, clock};
  }
  static bool Claims(kube::Lease& lease) { return Must(lease.Claim(Deadline())); }

  ManualClock clock_;
  Json stored_;
  int version_ = 0;
  std::atomic<bool> down_ = false;
  std::shared_ptr<ScriptedTransport> server_ =
      std::make_shared<ScriptedTransport>([this](const kube::Request& request) { return Answer(request); });
  kube::Client client_{server_};
  kube::Lease a_ = Replica("a", clock_);
  kube::Lease b_ = Replica("b", clock_);
};

TEST_F(Leases, ASilentHolderIsReplacedAfterTheLeaseAndNotBefore) {
  ASSERT_TRUE(Claims(a_));
  EXPECT_FALSE(Claims(b_));
  clock_.Advance(14s);
  ASSERT_TRUE(Claims(a_));
  EXPECT_FALSE(Claims(b_));
  clock_.Advance(14s);
  EXPECT_FALSE(Claims(b_));
  clock_.Advance(1s);
  EXPECT_TRUE(Claims(b_));
  EXPECT_FALSE(Claims(a_));
  EXPECT_EQ(stored_["spec"]["leaseTransitions"], 1);
  EXPECT_EQ(stored_["spec"]["renewTime"], "2027-01-01T00:00:29.000000Z");
}

TEST_F(Leases, AClockThatRunsAheadDoesNotExpireAnothersHold) {
  ASSERT_TRUE(Claims(a_));
  ManualClock ahead;
  ahead.Advance(24h);
  auto newcomer = Replica("c", ahead);
  EXPECT_FALSE(Claims(newcomer));
}

TEST_F(Leases, ARenewalIsOneRequest) {
  ASSERT_TRUE(Claims(a_));
  const auto before = server_->requests().size();
  ASSERT_TRUE(Claims(a_));
  EXPECT_EQ(server_->requests().size(), before + 1);
}

TEST_F(Leases, OnlyItsHolderReleasesIt) {
  ASSERT_TRUE(Claims(a_));
  Must(b_.Release(Deadline()));
  EXPECT_FALSE(Claims(b_));
  Must(a_.Release(Deadline()));
  EXPECT_TRUE(Claims(b_));
}

TEST_F(Leases, DeletingItDoesNotMakeTwoLeaders) {
  ASSERT_TRUE(Claims(a_));
  EXPECT_FALSE(Claims(b_));
  stored_ = nullptr;
  EXPECT_FALSE(Claims(b_));
  EXPECT_TRUE(Claims(a_));
}

TEST_F(Leases, AnEditOfItsMetadataDoesNotEndTheHold) {
  ASSERT_TRUE(Claims(a_));
  stored_["metadata"] = {{"resourceVersion", "90"}, {"labels", {{"team", "ops"}}}};
  EXPECT_TRUE(Claims(a_));
  EXPECT_EQ(stored_["metadata"]["labels"]["team"], "ops");
}

TEST_F(Leases, ALeaderThatCannotRenewStopsWorkingAndLeadsAgainLater) {
  const metrics::Registry metrics;
  kube::Election election(client_, {"shop", "weft"}, "a", {.retry_period = 1ms}, clock_,
                          metrics.For<metrics::KubeMetrics>());
  std::atomic<int> begun = 0;
  std::atomic<int> ended = 0;
  const auto work = [&](std::stop_token term) {
    ++begun;
    Pause(1h, term);
    ++ended;
    return Result<>();
  };
  {
    const std::jthread replica([&](std::stop_token stop) { EXPECT_TRUE(election.Run(work, stop)); });
    ASSERT_TRUE(Eventually([&] { return begun == 1; }));
    down_ = true;
    const auto asked = server_->requests().size();
    ASSERT_TRUE(Eventually([&] { return server_->requests().size() > asked + 4; }));
    EXPECT_EQ(ended, 0);
    clock_.Advance(10s);
    ASSERT_TRUE(Eventually([&] { return ended == 1; }));
    EXPECT_THAT(metrics.Scrape(), testing::HasSubstr("leader_election_master_status{name=\"weft\"} 0"));
    down_ = false;
    ASSERT_TRUE(Eventually([&] { return begun == 2; }));
  }
  EXPECT_EQ(stored_["spec"]["holderIdentity"], "");
}

TEST_F(Leases, WorkThatEndsByItselfEndsTheElection) {
  const metrics::Registry metrics;
  kube::Election election(client_, {"shop", "weft"}, "a", {}, clock_, metrics.For<metrics::KubeMetrics>());
  EXPECT_EQ(Failure(election.Run([](std::stop_token) { return Fail(kIoError, "broke"); }, {})),
            "IOError: broke");
  EXPECT_TRUE(Claims(b_));
}

}  // namespace
}  // namespace weft::test::lease_test
