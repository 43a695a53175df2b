#include <fmt/format.h>

#include "action/ledger.h"
#include "tests/action/rig.h"

namespace weft::test::life_cycle_test {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Call = FaultyStore::Call;

std::string Spec(const std::string& verb, const std::string& more = "") {
  return fmt::format("requestedAction: {}, deployment: build, {}", verb, more);
}
const std::string kConfirmed = "confirmation: build, notAfter: 2030-01-01T00:00:00Z";
const Json kWithEverything = Json::parse(
    R"({"host": "build.example.org", "volumes": [{"name": "data", "mountPath": "/data", "size": "1Gi"}]})");

class LifeCycle : public ActionRig {
 protected:
  LifeCycle() { PutRecord("Deployments/build", kWithEverything); }

  void Provisioned() {
    ASSERT_EQ(State(Act("setup", Spec("Provision"))), "Succeeded Completed");
    ASSERT_THAT(cluster_->writes, Not(IsEmpty()));
    cluster_->writes.clear();
  }
  void ExpectRefused(const std::string& spec, const std::string& reason, const std::string& words) {
    const auto status = Act("refused", spec);
    EXPECT_EQ(State(status), "Refused " + reason) << spec;
    EXPECT_THAT(status.message, HasSubstr(words));
    EXPECT_THAT(cluster_->writes, IsEmpty());
  }
  void EditSpec(const std::string& name, const std::string& spec) {
    resource::Manifest manifest = feed_.manifests.at(KeyOf(name));
    manifest.document = ActionManifest("spec: {" + spec + "}").document;
    ++manifest.generation;
    feed_.Edit(manifest.key, manifest);
  }
  [[nodiscard]] std::size_t LedgerSize() const { return Must(action::Ledger(*real_store_).All()).size(); }
  Json& Deployment() { return cluster_->objects.at("deployments/build"); }
};

TEST_F(LifeCycle, StatusEventsAndMetricsFollowAnAction) {
  cluster_->stuck = true;
  const auto running = Act("a", Spec("Provision"));
  EXPECT_EQ(State(running), "Running Progressing");
  EXPECT_EQ(running.message, "await rollout of Deployment/build: 0 of 1 replica available");
  EXPECT_FALSE(running.conditions.at(0).status);
  EXPECT_THAT(registry_.Scrape(), HasSubstr(R"(weft_actions_active{action="Provision",phase="Running"} 1)"));
  const int writes = feed_.status_writes;
  Elapse(1min);
  EXPECT_EQ(feed_.status_writes, writes);

  cluster_->stuck = false;
  Elapse(5s);
  const auto done = StatusOf("a");
  EXPECT_EQ(done.message, "shop/build is provisioned with registry.example/web:2.4.1");
  EXPECT_TRUE(done.conditions.at(0).status);
  EXPECT_EQ(done.steps.size(), 5);
  EXPECT_GE(done.steps.back().finished.value() - done.steps.back().started.value(), 1min);
  EXPECT_THAT(feed_.events, ElementsAre("a Started", "a Completed"));
  EXPECT_THAT(registry_.Scrape(),
              AllOf(HasSubstr(R"(weft_actions_active{action="Provision",phase="Running"} 0)"),
                    HasSubstr(R"(weft_actions_total{action="Provision",phase="Succeeded"} 1)")));
}

TEST_F(LifeCycle, EachFaultOfTheSpecIsRefusedWithNothingChanged) {
  Provisioned();
  ExpectRefused(Spec("Restart", "dryrun: true"), "InvalidSpec",
                "spec.dryrun: unknown field; it is spelt dryRun");
  ExpectRefused(Spec("Reboot"), "InvalidSpec", "\"Reboot\" is not one of Provision, Roll");
  ExpectRefused(Spec("Restart", "notAfter: 2026-12-31T23:59:59Z"), "Expired", "2026-12-31T23:59:59Z");
  ExpectRefused(Spec("Teardown", "notAfter: 2030-01-01T00:00:00Z"), "NotConfirmed", "spec.confirmation");
  ExpectRefused(Spec("Teardown", "confirmation: build"), "NotConfirmed", "spec.notAfter");
  ExpectRefused(Spec("Teardown", "confirmation: other, notAfter: 2030-01-01T00:00:00Z"), "NotConfirmed",
                "the record's id is \"build\"");
}

TEST_F(LifeCycle, EachFaultOfTheRecordOrTheClusterIsRefusedWithNothingChanged) {
  ExpectRefused(Spec("Roll"), "NotProvisioned", "run Provision first");
  Provisioned();
  cluster_->objects.at("ingresses/build")["metadata"]["labels"]["weft.dev/record"] = "other";
  ExpectRefused(Spec("Provision"), "NotOwned", "Ingress/build");
  ExpectRefused(Spec("Teardown", kConfirmed), "NotOwned", "Ingress/build");
  Deployment()["metadata"].erase("labels");
  ExpectRefused(Spec("Suspend"), "NotOwned", "Deployment/build");
  cluster_->refuse = [](auto&) { return 403; };
  ExpectRefused(Spec("Suspend"), "Forbidden", "HTTP 403");
  PutRecord("Deployments/build", {{"replicas", "many"}});
  ExpectRefused(Spec("Provision"), "InvalidRecord", "Deployments/build is invalid: replicas");
}

TEST_F(LifeCycle, WithoutAGrantTheClusterIsNotEvenRead) {
  Provisioned();
  cluster_->requests = 0;
  PutRecord("Deployments/build", {{"namespace", "kube-system"}});
  ExpectRefused(Spec("Provision"), "NotGranted", "--grant shop=kube-system");
  const auto dry = Act("dry", Spec("Provision", "dryRun: true"));
  EXPECT_EQ(State(dry), "Succeeded DryRun");
  EXPECT_THAT(dry.message, HasSubstr("the cluster was not asked"));

  PutRecord("Deployments/build");
  options_.grants = {};
  Restart();
  ExpectRefused(Spec("Provision"), "NotGranted", "--grant shop=shop");
  options_.cluster.reset();
  Restart();
  ExpectRefused(Spec("Provision"), "NoCluster", "--kubeconfig");
  EXPECT_EQ(cluster_->requests, 0);
}

TEST_F(LifeCycle, ADryRunSaysWhatWouldChangeAndNeedsNeitherConfirmationNorItsTurn) {
  Provisioned();
  cluster_->stuck = true;
  ASSERT_EQ(State(Act("busy", Spec("Reactivate"))), "Running Progressing");
  cluster_->writes.clear();
  PutRecord("Deployments/build", {{"replicas", 3}, {"volumes", kWithEverything["volumes"]}, {"replica", 2}});

  const auto status = Act("a", Spec("Provision", "dryRun: true"));
  std::vector<std::string> plan;
  for (const auto& object : status.plan) {
    plan.push_back(fmt::format("{} {} {}", NameOf(object.change), object.kind, Join(object.fields, ",")));
  }
  EXPECT_THAT(plan, ElementsAre("Unchanged PersistentVolumeClaim ", "Update Deployment spec.replicas",
                                "Unchanged Service ", "Delete Ingress "));
  EXPECT_THAT(status.record.value().ignored_fields, ElementsAre("replica"));
  EXPECT_EQ(Act("b", Spec("Teardown", "dryRun: true")).message,
            "would create 0, update 0 and delete 3; nothing was changed");
  EXPECT_THAT(cluster_->writes, IsEmpty());
}

TEST_F(LifeCycle, AClusterThatIsDownIsWaitedForAndNamedAtTheTimeout) {
  cluster_->refuse = [](auto&) { return 503; };
  EXPECT_EQ(State(Act("short", Spec("Provision", "timeout: 30s"))), "Pending ClusterUnavailable");
  Add("long", Spec("Provision"));
  Elapse(30s);
  EXPECT_EQ(StateOf("short"), "Failed ClusterUnavailable");
  cluster_->refuse = [](auto&) { return std::nullopt; };
  Elapse(5s);
  EXPECT_EQ(StateOf("long"), "Succeeded Completed");
}

TEST_F(LifeCycle, AStepThatIsRefusedFailsTheActionAndIsNamed) {
  cluster_->after_write = [&] { cluster_->refuse = [](auto&) { return 403; }; };
  const auto status = Act("a", Spec("Provision"));
  EXPECT_EQ(State(status), "Failed Forbidden");
  EXPECT_THAT(status.message, AllOf(testing::StartsWith("apply Deployment/build: "), HasSubstr("403")));
}

TEST_F(LifeCycle, AnObjectThatSomeoneElseCreatesAfterPlanningIsLeftAlone) {
  const Json theirs = {{"metadata", {{"uid", "theirs"}}}};
  cluster_->after_write = [&] { cluster_->objects["services/build"] = theirs; };
  EXPECT_EQ(State(Act("a", Spec("Provision"))), "Failed NotOwned");
  EXPECT_THAT(cluster_->writes, Not(testing::Contains("PATCH services/build")));
}

TEST_F(LifeCycle, TeardownLeavesAnObjectThatWasReplacedAfterPlanning) {
  Provisioned();
  cluster_->after_write = [&] { Deployment()["metadata"]["uid"] = "a newer one"; };
  EXPECT_EQ(State(Act("a", Spec("Teardown", kConfirmed))), "Succeeded Completed");
  EXPECT_THAT(cluster_->writes, ElementsAre("DELETE ingresses/build", "DELETE services/build"));
}

TEST_F(LifeCycle, ProvisionWaitsForAVolumeThatIsStillBeingDeleted) {
  Provisioned();
  cluster_->objects.at("persistentvolumeclaims/build-data")["metadata"]["deletionTimestamp"] =
      "2027-01-01T00:00:00Z";
  EXPECT_EQ(State(Act("a", Spec("Provision"))), "Pending BeingDeleted");
  cluster_->objects.erase("persistentvolumeclaims/build-data");
  Elapse(1s);
  EXPECT_EQ(StateOf("a"), "Succeeded Completed");
}

TEST_F(LifeCycle, NothingChangesUntilThePlanIsStored) {
  store_.FailNext(Call::kCommit, FaultyStore::kAlways);
  Add("a", Spec("Provision"));
  Elapse(5s);
  EXPECT_THAT(cluster_->writes, IsEmpty());
  store_.Heal();
  Elapse(1s);
  EXPECT_EQ(StateOf("a"), "Succeeded Completed");
  EXPECT_EQ(cluster_->writes.size(), 4);
}

TEST_F(LifeCycle, DeletingAnActionStopsItBetweenStepsAndFreesTheWorkload) {
  cluster_->after_write = [&] { feed_.Edit(KeyOf("a"), std::nullopt); };
  Add("a", Spec("Provision"));
  Settle();
  EXPECT_THAT(cluster_->writes, ElementsAre("PATCH persistentvolumeclaims/build-data"));
  EXPECT_EQ(LedgerSize(), 0);
  EXPECT_THAT(registry_.Scrape(), HasSubstr(R"(weft_actions_active{action="Provision",phase="Running"} 0)"));
  EXPECT_EQ(State(Act("b", Spec("Provision"))), "Succeeded Completed");
}

struct Killed {};

// The process dies after each change to the cluster, and after each entry in the ledger, which is just before
// the status that reports it.
TEST_F(LifeCycle, ASuccessorFinishesEveryVerbWhereverItsPredecessorDied) {
  Provisioned();
  const auto provisioned = cluster_->objects;
  for (const std::string& spec :
       {Spec("Provision"), Spec("Roll", "imageTag: v3"), Spec("Restart"), Spec("Suspend"), Spec("Reactivate"),
        Spec("Teardown", kConfirmed + ", deleteVolumes: true")}) {
    int deaths = 0;
    for (bool died = true; died; deaths += died ? 1 : 0) {
      SCOPED_TRACE(fmt::format("{} dying at {}", spec, deaths));
      cluster_->objects = provisioned;
      if (spec.contains("Provision")) cluster_->objects.clear();
      int lives = deaths;
      cluster_->after_write = feed_.before_status_write = [&] {
        if (lives-- == 0) throw Killed();
      };
      try {
        Act("a", spec);
        died = false;
      } catch (const Killed&) {
        Restart();
        Settle();
      }
      ASSERT_EQ(StateOf("a"), "Succeeded Completed");
      if (spec.contains("Teardown")) {
        EXPECT_THAT(cluster_->objects, IsEmpty());
      } else {
        const bool changes = !spec.contains("Provision") && !spec.contains("Reactivate");
        EXPECT_EQ(Deployment()["metadata"]["generation"], changes ? 2 : 1);
        EXPECT_EQ(cluster_->objects.size(), provisioned.size());
      }
    }
    EXPECT_GE(deaths, 4) << spec;
  }
}

TEST_F(LifeCycle, ASuccessorKeepsToTheStoredPlanThoughTheRecordHasChanged) {
  cluster_->after_write = [] { throw Killed(); };
  EXPECT_THROW(Act("a", Spec("Provision")), Killed);
  cluster_->after_write = [] {};
  PutRecord("Deployments/build", {{"pinnedImageTag", "9"}});
  Restart();
  Settle();
  EXPECT_EQ(StatusOf("a").record.value().version, 1);
  EXPECT_THAT(DumpJson(Deployment()), HasSubstr("web:2.4.1"));
  EXPECT_TRUE(cluster_->objects.contains("ingresses/build"));
}

TEST_F(LifeCycle, ASuccessorChangesNothingPastTheTimeoutOrWithoutTheGrant) {
  for (const bool revoked : {false, true}) {
    cluster_->objects.clear();
    cluster_->after_write = [] { throw Killed(); };
    EXPECT_THROW(Act("a", Spec("Provision")), Killed);
    cluster_->writes.clear();
    revoked ? void(options_.grants = {}) : clock_.Advance(10min);
    Restart();
    Settle();
    EXPECT_EQ(StateOf("a"), revoked ? "Failed NotGranted" : "Failed Timeout");
    EXPECT_THAT(StatusOf("a").message, HasSubstr("apply PersistentVolumeClaim/build-data"));
    EXPECT_THAT(cluster_->writes, IsEmpty());
  }
}

TEST_F(LifeCycle, ARolloutThatFinishedWhileNoOperatorRanHasSucceeded) {
  cluster_->stuck = true;
  Act("a", Spec("Provision"));
  cluster_->stuck = false;
  clock_.Advance(1h);
  Restart();
  Settle();
  EXPECT_EQ(StateOf("a"), "Succeeded Completed");
}

TEST_F(LifeCycle, ARestartDoesNotRenewTheTimeoutOfAWaitingAction) {
  sources_.standing = sync::SourceProgress::Waiting{};
  Add("a", Spec("Provision"));
  Elapse(9min);
  Restart();
  Elapse(1min);
  EXPECT_EQ(StateOf("a"), "Failed Timeout");
}

TEST_F(LifeCycle, AFinishedActionNeverRunsAgainThoughItsStatusIsLostOrItsSpecEdited) {
  const auto first = Act("dry", Spec("Provision", "dryRun: true"));
  const auto second = Act("real", Spec("Provision"));
  cluster_->requests = 0;
  feed_.events.clear();
  for (auto& [key, manifest] : feed_.manifests) manifest.status.reset();
  Restart();
  Settle();
  EXPECT_EQ(StatusOf("dry"), first);
  EXPECT_EQ(StatusOf("real"), second);

  EditSpec("dry", Spec("Provision"));
  Settle();
  EXPECT_EQ(StateOf("dry"), "Succeeded DryRun");
  EXPECT_THAT(StatusOf("dry").message, HasSubstr("give the edited action a new name"));
  EXPECT_EQ(cluster_->requests, 0);
  EXPECT_THAT(feed_.events, IsEmpty());
}

TEST_F(LifeCycle, AnEmptyStoreRepeatsNothingThatStatusShowsAsStarted) {
  Act("done", Spec("Provision"));
  cluster_->stuck = true;
  Act("running", Spec("Restart"));
  for (const char* name : {"done", "running"}) Must(action::Ledger(*real_store_).Erase(KeyOf(name), {}));
  cluster_->requests = 0;
  Restart();
  Settle();
  EXPECT_EQ(StateOf("done"), "Succeeded Completed");
  EXPECT_EQ(StateOf("running"), "Failed PlanLost");
  EXPECT_EQ(cluster_->requests, 0);
  EXPECT_EQ(LedgerSize(), 2);
}

TEST_F(LifeCycle, AnEditRefusesAWaitingActionAndLeavesARunningOneToItsPlan) {
  cluster_->stuck = true;
  Act("running", Spec("Provision"));
  Act("waiting", Spec("Restart"));
  EditSpec("running", Spec("Teardown", kConfirmed));
  EditSpec("waiting", Spec("Suspend"));
  cluster_->stuck = false;
  Settle();
  EXPECT_EQ(StatusOf("running").request.verb, resource::Verb::kProvision);
  EXPECT_EQ(StateOf("running"), "Succeeded Completed");
  EXPECT_EQ(StateOf("waiting"), "Refused SpecChanged");
}

TEST_F(LifeCycle, AFormerLeaderCannotReopenAFinishedAction) {
  cluster_->stuck = true;
  Act("a", Spec("Provision"));
  const action::Ledger ledger(*real_store_);
  const auto stale = Must(ledger.Find(KeyOf("a"))).value();
  Elapse(10min);
  EXPECT_EQ(Must(ledger.Save(KeyOf("a"), stale, {})).status.phase, resource::Phase::kFailed);
  EXPECT_FALSE(Must(ledger.Find(KeyOf("a"))).value().plan);
}

TEST_F(LifeCycle, TheLedgerForgetsOnlyActionsThatThisFeedWouldHaveListed) {
  Act("a", Spec("Provision"));
  feed_.manifests.clear();
  const auto size_after_start = [&](bool complete, const char* coverage) {
    feed_.complete = complete;
    feed_.coverage = coverage;
    Restart();
    Settle();
    return LedgerSize();
  };
  EXPECT_EQ(size_after_start(false, "memory"), 1);
  EXPECT_EQ(size_after_start(true, "another shard"), 1);
  EXPECT_EQ(size_after_start(true, "memory"), 0);
}

}  // namespace weft::test::life_cycle_test
