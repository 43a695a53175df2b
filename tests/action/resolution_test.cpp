#include <fmt/format.h>

#include "mesh/records.h"
#include "resource/sync_source.h"
#include "tests/action/rig.h"

namespace weft::test::resolution_test {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Call = FaultyStore::Call;
using Progress = sync::SourceProgress;

const std::string kListing = "namespace:Deployments nodeType:Hosting/Deployment select:path,id limit:500";
std::string Exact(const std::string& path) {
  return "path:" + path + " nodeType:Hosting/Deployment select:path,id limit:1";
}

// A dry Restart only resolves. A dry Provision also asks for a pass.
std::string Find(const std::string& reference) {
  return "requestedAction: Restart, dryRun: true, deployment: " + reference;
}
std::string FindFresh(const std::string& reference) {
  return "requestedAction: Provision, dryRun: true, deployment: " + reference;
}

std::vector<std::string> Numbered(const std::string& stem, int count) {
  std::vector<std::string> paths;
  for (int i = 0; i < count; ++i) paths.push_back(fmt::format("{}{:03}", stem, i));
  return paths;
}

class Resolving : public ActionRig {
 protected:
  Resolving() {
    options_.cluster.reset();
    Restart();
  }
  void SourceMoves() { sources_.listeners.Notify(KeyOf("records")); }
};

TEST_F(Resolving, BothSpellingsInAnyCaseAskTheSameQueriesAndFindTheSameRecord) {
  PutRecord("Deployments/build");
  for (const std::string reference : {"Deployments/build", "build", "DEPLOYMENTS/Build", "BUILD"}) {
    index_.asked.clear();
    const auto status = Act("a", Find(reference));
    EXPECT_EQ(State(status), "Succeeded DryRun") << reference;
    EXPECT_EQ(status.record, (resource::UsedRecord{.path = "Deployments/build", .version = 1}));
    EXPECT_THAT(index_.asked, ElementsAre(testing::StrCaseEq(Exact("Deployments/build")), kListing));
  }
  EXPECT_THAT(registry_.Scrape(), HasSubstr("weft_record_resolutions_total{result=\"Found\"} 4"));
}

TEST_F(Resolving, ARecordBeyondAFullPageIsFound) {
  PutRecords(Numbered("Deployments/a", 500));
  PutRecord("Deployments/zebra");
  const auto page = Must(mesh_.Find(mesh::Viewer::System(), Must(mesh::ParseQuery(kListing))));
  ASSERT_EQ(page.items.back().node.path, P("Deployments/a499"));

  EXPECT_EQ(Act("a", Find("ZEBRA")).record.value().path, "Deployments/zebra");
  EXPECT_EQ(Act("b", Find("Deployments/zebra")).record.value().path, "Deployments/zebra");
}

TEST_F(Resolving, APathNeedNotBeInAHomeButABareIdMust) {
  PutRecord("Deployments/eu/build");
  EXPECT_EQ(State(Act("a", Find("Deployments/eu/build"))), "Succeeded DryRun");
  Add("b", Find("build"));
  Elapse(10s);
  EXPECT_EQ(StateOf("b"), "Refused NoRecord");
}

TEST_F(Resolving, ARecordThatArrivesDuringTheGraceIsFoundWithoutTimePassing) {
  EXPECT_EQ(State(Act("a", Find("build"))), "Pending AwaitingRecord");
  PutRecord("Deployments/Build");
  Settle();
  EXPECT_EQ(StateOf("a"), "Succeeded DryRun");
}

TEST_F(Resolving, ARefusalComesAfterTheGraceAndQuotesTheQueriesAndWhatTheyListed) {
  PutRecords(Numbered("Deployments/a", 53));
  Add("a", Find("biuld"));
  Elapse(10s - 1ms);
  EXPECT_EQ(StateOf("a"), "Pending AwaitingRecord");
  Elapse(1ms);
  EXPECT_EQ(StateOf("a"), "Refused NoRecord");
  EXPECT_EQ(StatusOf("a").message,
            "no record \"biuld\" is listed\nasked: " + Exact("Deployments/biuld") + "\nasked: " + kListing +
                "\nlisted: " + Join(Numbered("Deployments/a", 50), ", ") + ", and 3 more");
  EXPECT_THAT(registry_.Scrape(),
              AllOf(HasSubstr("weft_record_resolutions_total{result=\"NoRecord\"} 1"),
                    HasSubstr("weft_refusals_total{operation=\"action\",reason=\"NoRecord\"} 1")));
}

TEST_F(Resolving, TheGraceLastsWhileASourceOfTheNamespaceIsAtWork) {
  sources_.busy = {"shop"};
  Add("early", Find("build"));
  Add("absent", Find("other"));
  Add("blog/elsewhere", Find("build"));
  Elapse(5min);
  EXPECT_EQ(StateOf("early"), "Pending AwaitingSource");
  EXPECT_EQ(StateOf("blog/elsewhere"), "Refused NoRecord");

  PutRecord("Deployments/build");
  Settle();
  EXPECT_EQ(StateOf("early"), "Succeeded DryRun");
  EXPECT_EQ(StateOf("absent"), "Pending AwaitingSource");
  sources_.busy.clear();
  SourceMoves();
  Settle();
  EXPECT_EQ(StateOf("absent"), "Refused NoRecord");
}

TEST_F(Resolving, ALaggingIndexIsWaitedForEvenAfterASlowSource) {
  sources_.busy = {"shop"};
  Add("a", Find("build"));
  Elapse(1min);
  index_.not_seen_yet = {P("Deployments/build")};
  PutRecord("Deployments/build");
  sources_.busy.clear();
  SourceMoves();
  Elapse(2s);
  EXPECT_EQ(StateOf("a"), "Pending AwaitingRecord");
  index_.not_seen_yet.clear();
  Elapse(5s);
  EXPECT_EQ(StateOf("a"), "Succeeded DryRun");
}

TEST_F(Resolving, AnIndexThatCatchesUpSilentlyIsAskedOnceMoreBeforeARefusal) {
  index_.not_seen_yet = {P("Deployments/build")};
  PutRecord("Deployments/build");
  EXPECT_EQ(State(Act("a", Find("build"))), "Pending AwaitingRecord");
  index_.not_seen_yet.clear();
  Elapse(10s);
  EXPECT_EQ(StateOf("a"), "Succeeded DryRun");
}

TEST_F(Resolving, AHundredWaitingActionsHoldNoWorkerAndAnArrivalWakesOnlyItsOwn) {
  for (const auto& id : Numbered("r", 100)) Add(id, Find(id));
  PutRecord("Deployments/build");
  EXPECT_EQ(State(Act("last", Find("build"))), "Succeeded DryRun");
  reconciles_ = 0;
  PutRecord("Deployments/r042");
  Elapse(9s);
  EXPECT_EQ(StateOf("r042"), "Succeeded DryRun");
  EXPECT_EQ(reconciles_, 1);
}

TEST_F(Resolving, ABareIdInTwoHomesIsAmbiguousAndItsPathIsNot) {
  options_.resolver.homes = {P("Deployments"), P("Staging/Apps")};
  Restart();
  Own("Staging", "shop/staging");
  PutRecords({"Deployments/build", "Staging/Apps/Build"});
  const auto status = Act("a", Find("build"));
  EXPECT_EQ(State(status), "Refused AmbiguousRecord");
  EXPECT_THAT(status.message, HasSubstr("Deployments/build and Staging/Apps/Build"));
  EXPECT_EQ(Act("b", Find("Staging/Apps/build")).record.value().path, "Staging/Apps/Build");
}

TEST_F(Resolving, AnotherTenantsRecordIsNeitherUsedNorListed) {
  PutRecords({"Deployments/build", "Deployments/payroll"});
  Add("own", Find("absent"));
  Add("blog/by-id", Find("build"));
  Add("blog/by-path", FindFresh("Deployments/build"));
  Elapse(10s);
  ASSERT_THAT(StatusOf("own").message, HasSubstr("payroll"));
  for (const char* name : {"blog/by-id", "blog/by-path"}) {
    EXPECT_EQ(StateOf(name), "Refused NoRecord");
    EXPECT_THAT(
        StatusOf(name).message,
        testing::EndsWith("listed: nothing\nno source in the namespace blog owns the partition Deployments"));
  }
  EXPECT_THAT(sources_.requests, IsEmpty());
}

TEST_F(Resolving, AnotherTenantsRecordMakesNothingAmbiguous) {
  options_.resolver.homes = {P("Deployments"), P("Blog")};
  Restart();
  Own("Blog", "blog/records");
  PutRecords({"Deployments/build", "Blog/build"});
  EXPECT_EQ(Act("a", Find("build")).record.value().path, "Deployments/build");
  EXPECT_EQ(Act("blog/a", Find("build")).record.value().path, "Blog/build");
}

TEST_F(Resolving, AListedRecordThatCannotBeReadIsRetriedUntilTheTimeoutAndNeverCalledAbsent) {
  PutRecord("Deployments/build");
  store_.FailNext(Call::kGet, FaultyStore::kAlways);
  Add("short", Find("build") + ", timeout: 1m");
  Add("long", Find("Deployments/build"));
  Elapse(1min);
  EXPECT_EQ(StateOf("short"), "Failed RecordUnreadable");
  EXPECT_THAT(StatusOf("short").message,
              AllOf(HasSubstr("the index lists Deployments/build, but reading it failed: "),
                    Not(HasSubstr("no record"))));
  EXPECT_EQ(StateOf("long"), "Pending RecordUnreadable");
  store_.Heal();
  Elapse(5s);
  EXPECT_EQ(StateOf("long"), "Succeeded DryRun");
}

TEST_F(Resolving, OnlyTheIndexCanSayThatARecordIsGone) {
  index_.still_listed = P("Deployments/build");
  Add("a", Find("build"));
  Elapse(1min);
  EXPECT_EQ(StateOf("a"), "Pending RecordUnreadable");
  EXPECT_THAT(StatusOf("a").message, HasSubstr("the store did not deliver it"));
  index_.still_listed.reset();
  Elapse(5s);
  EXPECT_EQ(StateOf("a"), "Refused NoRecord");
}

TEST_F(Resolving, AFailingQueryIsRetriedUntilTheTimeoutThoughTheOtherListsTheRecord) {
  PutRecord("Deployments/build");
  for (const auto scope : {mesh::Scope::kExact, mesh::Scope::kChildren}) {
    index_.failing = scope;
    Add("a", Find("build") + ", timeout: 1m");
    Elapse(59s);
    EXPECT_EQ(StateOf("a"), "Pending IndexUnanswered");
    Elapse(1s);
    EXPECT_EQ(StateOf("a"), "Failed IndexUnanswered");
    EXPECT_THAT(StatusOf("a").message,
                AllOf(HasSubstr("the index is rebuilding"), HasSubstr(kListing),
                      HasSubstr(Exact("Deployments/build")), Not(HasSubstr("no record"))));
  }
}

TEST_F(Resolving, ASilentIndexGetsThirtySecondsATryAndIsNeverTakenForEmpty) {
  index_.silent = mesh::Scope::kExact;
  Add("a", Find("build") + ", timeout: 2m");
  Elapse(30s - 1ms);
  EXPECT_EQ(StateOf("a"), "Pending AwaitingRecord");
  Elapse(1ms);
  EXPECT_EQ(StateOf("a"), "Pending IndexUnanswered");
  Elapse(90s);
  EXPECT_EQ(StateOf("a"), "Failed IndexUnanswered");
  EXPECT_THAT(StatusOf("a").message,
              AllOf(HasSubstr("budget of 30s"), HasSubstr(kListing), Not(HasSubstr("no record"))));
  EXPECT_GT(index_.asked.size(), 2);
}

TEST_F(Resolving, AnIndexThatRecoversIsUsed) {
  PutRecord("Deployments/build");
  index_.failing = mesh::Scope::kExact;
  EXPECT_EQ(State(Act("a", Find("build"))), "Pending IndexUnanswered");
  index_.failing.reset();
  Elapse(1s);
  EXPECT_EQ(StateOf("a"), "Succeeded DryRun");
}

TEST_F(Resolving, AnAbsentReferenceOpensNoBreakerWindow) {
  ASSERT_FALSE(Must(mesh_.Get(mesh::Viewer::System(), P("Deployments/control"))));
  ASSERT_TRUE(mesh_.IsWindowOpen(P("Deployments/control")));

  Add("by-id", Find("absent"));
  Add("by-path", FindFresh("Deployments/absent"));
  for (int second = 0; second <= 10; ++second) {
    Elapse(second == 0 ? 0s : 1s);
    EXPECT_FALSE(mesh_.IsWindowOpen(P("Deployments/absent"))) << second;
  }
  EXPECT_EQ(StateOf("by-id"), "Refused NoRecord");
  EXPECT_EQ(StateOf("by-path"), "Refused NoRecord");
}

TEST_F(Resolving, ProvisionAndARollToThePinReadTheRecordOnlyAfterAPassThatSucceeds) {
  PutRecord("Deployments/build");
  sources_.standing = Progress::Waiting{Error{kTimeout, "the server is silent"}};
  Add("provision", FindFresh("build"));
  Add("roll", "requestedAction: Roll, dryRun: true, deployment: build");
  Elapse(1min);
  EXPECT_THAT(sources_.requests, ElementsAre("shop/records", "shop/records"));
  EXPECT_EQ(StateOf("roll"), "Pending AwaitingSource");
  EXPECT_THAT(StatusOf("roll").message, HasSubstr("the server is silent"));

  PutRecord("Deployments/build", {{"pinnedImageTag", "3.0"}});
  sources_.standing = Progress::Synced{"rev-2"};
  SourceMoves();
  Settle();
  for (const char* name : {"provision", "roll"}) {
    EXPECT_EQ(StatusOf(name).image, "registry.example/web:3.0");
    EXPECT_EQ(StatusOf(name).record.value().revision, "rev-2");
  }
}

TEST_F(Resolving, ARollWithATagWorksWhileGitIsDown) {
  PutRecord("Deployments/build");
  sources_.standing = Progress::Waiting{Error{kTimeout, "the server is silent"}};
  EXPECT_EQ(State(Act("a", "requestedAction: Roll, imageTag: v1, dryRun: true, deployment: build")),
            "Succeeded DryRun");
}

TEST_F(Resolving, ASuspendedSourceIsNotWaitedForAndItsBaselineIsNamed) {
  PutRecord("Deployments/build");
  Must(mesh::SaveRecord(*real_store_, resource::kSyncSource.StatusShelf(), "shop/records",
                        R"({"baseline":"abc"})"));
  sources_.standing = Progress::NotSyncing{};
  EXPECT_EQ(Act("a", FindFresh("build")).record.value().revision, "abc");
}

TEST_F(Resolving, ARecordThatWasPushedAMomentAgoIsFetchedBeforeAnyRefusal) {
  options_.resolver.grace = 0s;
  Restart();
  sources_.standing = Progress::Waiting{};
  Add("a", FindFresh("build"));
  Elapse(1min);
  EXPECT_EQ(StateOf("a"), "Pending AwaitingSource");
  PutRecord("Deployments/build");
  sources_.standing = Progress::Synced{"rev-2"};
  Settle();
  EXPECT_EQ(StateOf("a"), "Succeeded DryRun");
  EXPECT_THAT(sources_.requests, ElementsAre("shop/records"));
}

TEST_F(Resolving, ARecordThatThePassRemovesIsNotPointRead) {
  PutRecord("Deployments/build");
  sources_.standing = Progress::Waiting{};
  EXPECT_EQ(State(Act("a", FindFresh("build"))), "Pending AwaitingSource");
  DeleteRecord("Deployments/build");
  sources_.standing = Progress::Synced{"rev-2"};
  SourceMoves();
  Settle();
  EXPECT_FALSE(mesh_.IsWindowOpen(P("Deployments/build")));
  Elapse(10s);
  EXPECT_EQ(StateOf("a"), "Refused NoRecord");
}

TEST_F(Resolving, AReferenceStaysTextInItsQuery) {
  PutRecord("Deployments/build");
  for (const char* reference :
       {"'*'", "'b*'", "'x|build'", "'x scope:subtree'", "'x\" path:Deployments/build'"}) {
    Add("a", Find(reference));
    Elapse(10s);
    EXPECT_EQ(StateOf("a"), "Refused NoRecord") << reference;
  }
  EXPECT_EQ(State(Act("a", Find("Deployments/../build"))), "Refused InvalidSpec");
}

}  // namespace weft::test::resolution_test
