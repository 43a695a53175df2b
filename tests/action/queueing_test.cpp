#include <fmt/format.h>
#include <rapidcheck.h>

#include <algorithm>

#include "action/workload_queue.h"
#include "tests/action/rig.h"

namespace weft::test::queueing_test {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class Queueing : public ActionRig {
 protected:
  Queueing() { PutRecords({"Deployments/build", "Deployments/web"}); }

  [[nodiscard]] std::vector<std::string> Started() const {
    std::vector<std::string> names;
    for (const auto& event : feed_.events) {
      if (event.ends_with(" Started")) names.push_back(event.substr(0, event.find(' ')));
    }
    return names;
  }
};

TEST_F(Queueing, ActionsCreatedTogetherRunOldestFirstWhicheverGetsAWorkerFirst) {
  youngest_first_ = true;
  Add("z", "requestedAction: Provision, deployment: Deployments/build");
  Add("y", "requestedAction: Roll, imageTag: v2, deployment: BUILD");
  Add("x", "requestedAction: Suspend, deployment: deployments/Build");
  Settle();
  EXPECT_THAT(Started(), ElementsAre("z", "y", "x"));
}

TEST_F(Queueing, AnOlderActionThatWaitsForItsSourceIsNotOvertaken) {
  sources_.standing = sync::SourceProgress::Waiting{};
  Act("first", "requestedAction: Provision, deployment: build");
  const auto second = Act("second", "requestedAction: Restart, deployment: build");
  EXPECT_EQ(State(second), "Pending Queued");
  EXPECT_THAT(second.message, HasSubstr("shop/first"));
  sources_.standing = sync::SourceProgress::Synced{"rev"};
  sources_.listeners.Notify(KeyOf("records"));
  Settle();
  EXPECT_THAT(Started(), ElementsAre("first", "second"));
}

TEST_F(Queueing, ARolloutThatNeverFinishesFailsAtItsTimeoutAndFreesTheNext) {
  cluster_->stuck = true;
  cluster_->objects["pods/build-1"] = Json::parse(R"({"metadata": {"name": "build-1"}, "status":
      {"containerStatuses": [{"state": {"waiting": {"reason": "ImagePullBackOff", "message": "no such tag"}}}]}})");
  Add("first", "requestedAction: Provision, deployment: build, timeout: 2m");
  Add("impatient", "requestedAction: Restart, deployment: build, timeout: 1m");
  Add("expiring", "requestedAction: Restart, deployment: build, notAfter: 2027-01-01T00:01:30Z");
  Add("next", "requestedAction: Roll, deployment: build");
  Add("elsewhere", "requestedAction: Provision, deployment: web, notAfter: 9999-01-01T00:00:00Z");
  Elapse(90s);
  EXPECT_EQ(StateOf("impatient"), "Failed Timeout");
  EXPECT_EQ(StateOf("expiring"), "Refused Expired");
  EXPECT_THAT(StatusOf("next").message, HasSubstr("shop/first"));
  EXPECT_THAT(Started(), ElementsAre("first", "elsewhere"));

  PutRecord("Deployments/build", {{"pinnedImageTag", "fixed"}});
  Elapse(30s);
  EXPECT_EQ(StateOf("first"), "Failed Timeout");
  EXPECT_EQ(StatusOf("first").message,
            "timed out after 2m: await rollout of Deployment/build: 0 of 1 replica available; pod build-1: "
            "ImagePullBackOff: no such tag");
  EXPECT_EQ(StatusOf("next").image, "registry.example/web:fixed");
}

TEST_F(Queueing, RecordsOfOneIdShareATurnOnlyIfTheyShareANamespace) {
  options_.grants = GrantsOf({"shop=shop", "shop=staging", "blog=shop"});
  Restart();
  Own("Blog", "blog/records");
  PutRecord("Blog/build");
  PutRecord("Deployments/staging/build", {{"namespace", "staging"}});
  cluster_->stuck = true;
  Act("first", "requestedAction: Provision, deployment: build");
  EXPECT_EQ(State(Act("staging", "requestedAction: Provision, deployment: Deployments/staging/build")),
            "Running Progressing");
  EXPECT_EQ(State(Act("blog/same", "requestedAction: Provision, deployment: Blog/build")), "Pending Queued");
}

TEST_F(Queueing, AnotherTenantsWaitingActionHoldsNothingUp) {
  EXPECT_EQ(State(Act("blog/a", "requestedAction: Restart, deployment: build")), "Pending AwaitingRecord");
  EXPECT_EQ(State(Act("a", "requestedAction: Provision, deployment: build")), "Succeeded Completed");
}

TEST_F(Queueing, ARunningActionKeepsItsWorkloadAcrossARestart) {
  cluster_->stuck = true;
  Act("z", "requestedAction: Provision, deployment: build");
  Act("a", "requestedAction: Restart, deployment: build");
  Restart();
  Settle();
  EXPECT_EQ(StateOf("a"), "Pending Queued");
  cluster_->stuck = false;
  Elapse(1s);
  EXPECT_THAT(Started(), ElementsAre("z", "a"));
}

TEST_F(Queueing, ABurstOnOneWorkloadCostsEachActionAFewReconciles) {
  constexpr int kBurst = 300;
  Act("setup", "requestedAction: Provision, deployment: build");
  youngest_first_ = true;
  reconciles_ = feed_.status_writes = 0;
  for (int i = 0; i < kBurst; ++i)
    Add(fmt::format("a{:03}", i), "requestedAction: Restart, deployment: build");
  Settle();
  auto started = Started();
  started.erase(started.begin());
  EXPECT_EQ(started.size(), kBurst);
  EXPECT_TRUE(std::ranges::is_sorted(started));
  EXPECT_LE(reconciles_, 3 * kBurst);
  EXPECT_LE(feed_.status_writes, 5 * kBurst);
}

// Workers place actions, and finish those that have their turn, in any order.
TEST(WorkloadQueue, EveryActionGetsItsTurnAloneAndInOrder) {
  EXPECT_TRUE(rc::check([](const std::vector<bool>& on_web) {
    std::set<resource::Key> runnable;
    action::WorkloadQueue queue([&](const resource::Key& key) { runnable.insert(key); });
    std::map<resource::Key, std::string> record_of;
    for (const bool web : on_web) {
      const resource::Key key{"shop", fmt::format("{:04}", record_of.size())};
      record_of[key] = web ? "web" : "build";
      queue.Join(key, {}, (*rc::gen::arbitrary<bool>() ? "Deployments/" : "") + record_of[key]);
      runnable.insert(key);
    }
    std::map<std::string, resource::Key> holder;
    while (!runnable.empty()) {
      const resource::Key key = *rc::gen::elementOf(runnable);
      runnable.erase(key);
      if (!record_of.contains(key)) continue;
      const std::string id = record_of.at(key);
      if (holder.contains(id) && holder.at(id) == key) {
        holder.erase(id);
        record_of.erase(key);
        queue.Leave(key);
        continue;
      }
      queue.Place(key, P("Deployments/" + id), {"shop", id});
      if (queue.TakeTurn(key)) continue;
      RC_ASSERT(holder.emplace(id, key).second);
      RC_ASSERT(std::ranges::find_if(record_of, [&](const auto& entry) {
                  return entry.second == id;
                })->first == key);
      runnable.insert(key);
    }
    RC_ASSERT(record_of.empty());
  }));
}

}  // namespace weft::test::queueing_test
