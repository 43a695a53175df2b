#include <csignal>

#include "e2e/kube/operator_fixture.h"

namespace weft::test::election_test {
namespace {

class Replicas : public OperatorFixture {
 protected:
  static bool Leads(const Operator& replica) { return replica.Metric("leader_election_master_status") == 1; }

  // The first leads, and the second stands by.
  void StartTwo(const std::vector<std::string>& timing) {
    Create("catalog");
    const Operator& first = Start(timing);
    ASSERT_TRUE(BecomesReadyAt("catalog", first_commit_));
    const Operator& second = Start(timing);
    ASSERT_TRUE(Eventually([&] { return second.Log().contains("waiting for the lease"); }));
    const std::string head = repo_.Commit({{"Fez.md", "A fez"}});
    RequestPass("catalog", "1");
    ASSERT_TRUE(BecomesReadyAt("catalog", head));
    EXPECT_TRUE(Leads(first));
    EXPECT_FALSE(Leads(second));
    EXPECT_GE(first.Metric("weft_import_passes_total"), 2);
    EXPECT_EQ(second.Metric("weft_import_passes_total"), std::nullopt);
    EXPECT_EQ(second.Probe("/readyz").status, 200);
  }
  void ExpectTheSecondTakesOver() {
    const std::string head = repo_.Commit({{"Wig.md", "A wig"}});
    RequestPass("catalog", "2");
    EXPECT_TRUE(BecomesReadyAt("catalog", head));
    EXPECT_TRUE(Leads(*replicas_[1]));
  }

  const std::vector<std::string> kShortLease{"--lease-duration=4s", "--lease-renew-deadline=3500ms",
                                             "--lease-retry-period=200ms"};
};

TEST_F(Replicas, TheOtherTakesOverAtOnceAfterSigterm) {
  StartTwo({"--lease-duration=3h", "--lease-renew-deadline=2h", "--lease-retry-period=1h"});
  EXPECT_EQ(replicas_[0]->Stop(SIGTERM), 0);
  ExpectTheSecondTakesOver();
}

TEST_F(Replicas, TheOtherTakesOverWhenAKilledLeadersLeaseRunsOut) {
  StartTwo(kShortLease);
  replicas_[0]->Stop(SIGKILL);
  ExpectTheSecondTakesOver();
}

TEST_F(Replicas, AFrozenLeaderStepsDownWhenItThawsAndCanLeadAgain) {
  StartTwo(kShortLease);
  replicas_[0]->Signal(SIGSTOP);
  ASSERT_TRUE(Eventually([&] { return Leads(*replicas_[1]); }));
  replicas_[0]->Signal(SIGCONT);
  EXPECT_TRUE(
      Eventually([&] { return !Leads(*replicas_[0]) && !replicas_[0]->Metric("weft_source_ready"); }));
  ExpectTheSecondTakesOver();
  EXPECT_EQ(replicas_[1]->Stop(SIGTERM), 0);
  const std::string head = repo_.Commit({{"Bow.md", "A bow"}});
  RequestPass("catalog", "3");
  EXPECT_TRUE(BecomesReadyAt("catalog", head));
}

}  // namespace
}  // namespace weft::test::election_test
