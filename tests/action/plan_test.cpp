#include "action/plan.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "action/render.h"
#include "action/rollout.h"
#include "tests/support/expect.h"

namespace weft::test::plan_test {

using action::ObjectKind;
using resource::Verb;
using testing::ElementsAre;

const action::ObjectId kDeployment{ObjectKind::kDeployment, "build"};

action::DeploymentRecord Plain() {
  return {.workload = {"shop", "build"}, .image_repository = "web", .pinned_tag = "1", .replicas = 2};
}
action::DeploymentRecord Full() {
  auto record = Plain();
  record.host = "build.example.org";
  record.volumes = {{"data", "/data", "8Gi", "fast"}};
  return record;
}
action::Objects Deployed(const action::DeploymentRecord& record) { return action::Render(record, {"1"}); }

std::vector<std::string> Steps(const resource::InstanceActionSpec& spec,
                               const action::DeploymentRecord& record, const action::Objects& live) {
  std::vector<std::string> names;
  for (const auto& step : Must(action::MakePlan(spec, "uid", record, &live)).steps)
    names.push_back(step.Name());
  return names;
}

TEST(Plan, ProvisionRemovesWhatTheRecordNoLongerGivesButNeverAVolume) {
  EXPECT_THAT(Steps({}, Plain(), Deployed(Full())),
              ElementsAre("apply Deployment/build", "apply Service/build", "delete Ingress/build",
                          "await rollout of Deployment/build"));
}

TEST(Plan, AForeignObjectThatTheRecordDoesNotGiveIsNoConcern) {
  auto live = Deployed(Plain());
  live[{ObjectKind::kIngress, "build"}] = Json::object();
  EXPECT_EQ(Steps({}, Plain(), live).size(), 3);
  EXPECT_EQ(Steps({.verb = Verb::kTeardown}, Plain(), live).size(), 4);
}

TEST(Plan, TeardownDeletesVolumesOnlyWhenAskedAndThenAlsoFormerOnes) {
  const auto claim = testing::Contains("delete PersistentVolumeClaim/build-data");
  EXPECT_THAT(Steps({.verb = Verb::kTeardown}, Full(), Deployed(Full())), testing::Not(claim));
  EXPECT_THAT(Steps({.verb = Verb::kTeardown, .delete_volumes = true}, Plain(), Deployed(Full())), claim);
  EXPECT_THAT(Steps({.verb = Verb::kTeardown}, Full(), {}), testing::IsEmpty());
}

TEST(Render, ARolledTagIsKeptUntilThePinChangesAndDoesNotComeBackWithTheOldPin) {
  auto record = Plain();
  Json deployment = Deployed(record).at(kDeployment);
  deployment.merge_patch(action::RollPatch(record, "hotfix"));
  const auto provision = [&](const char* pin) {
    record.pinned_tag = pin;
    deployment = action::Render(record, action::ReadOverrides(record, &deployment)).at(kDeployment);
    return action::RunningImage(deployment);
  };
  EXPECT_EQ(provision("1"), "web:hotfix");
  EXPECT_EQ(provision("1"), "web:hotfix");
  EXPECT_EQ(provision("2"), "web:2");
  EXPECT_EQ(provision("1"), "web:1");
}

TEST(Render, OnlyASuspendThatStillHoldsCountsAsSuspended) {
  Json deployment = Deployed(Plain()).at(kDeployment);
  const auto suspended_after = [&](const Json& patch) {
    deployment.merge_patch(patch);
    return action::ReadOverrides(Plain(), &deployment).suspended;
  };
  EXPECT_FALSE(suspended_after({{"spec", {{"replicas", 0}}}}));
  EXPECT_TRUE(suspended_after(action::SuspendPatch()));
  EXPECT_FALSE(suspended_after({{"spec", {{"replicas", 3}}}}));
  EXPECT_FALSE(suspended_after(action::ReactivatePatch(Plain())));
}

TEST(Render, VolumesBringAGroupAndRecreate) {
  const Json with = Deployed(Full()).at(kDeployment)["spec"];
  EXPECT_EQ(with["strategy"], Json({{"type", "Recreate"}}));
  EXPECT_TRUE(with["template"]["spec"]["securityContext"].contains("fsGroup"));
  EXPECT_EQ(Deployed(Plain()).at(kDeployment)["spec"]["strategy"]["type"], "RollingUpdate");
}

TEST(Render, AVariablesValueStaysText) {
  auto record = Plain();
  record.env = {{"GREETING", "$(DB_PASSWORD) costs $$5"}};
  EXPECT_EQ(Deployed(record).at(kDeployment).at("/spec/template/spec/containers/0/env/0/value"_json_pointer),
            "$$(DB_PASSWORD) costs $$$$5");
}

std::string Lag(int observed, int updated, int all, int available) {
  const Json status = {{"observedGeneration", observed},
                       {"updatedReplicas", updated},
                       {"replicas", all},
                       {"availableReplicas", available}};
  return action::RolloutLag(
             {{"metadata", {{"generation", 2}}}, {"spec", {{"replicas", 2}}}, {"status", status}})
      .value_or("rolled out");
}

TEST(Rollout, IsDoneWhenKubectlWouldSaySo) {
  EXPECT_EQ(Lag(1, 2, 2, 2), "the Deployment's controller has not seen the change");
  EXPECT_EQ(Lag(2, 1, 3, 2), "1 of 2 replicas updated");
  EXPECT_EQ(Lag(2, 2, 3, 2), "1 old replica still running");
  EXPECT_EQ(Lag(2, 2, 2, 1), "1 of 2 replicas available");
  EXPECT_EQ(Lag(2, 2, 2, 2), "rolled out");
}

Json Pod(const char* name, const char* status) {
  return {{"metadata", {{"name", name}, {"creationTimestamp", name}}}, {"status", Json::parse(status)}};
}

TEST(Rollout, GivesTheNewestPodsOwnCause) {
  const Json unready =
      Pod("3", R"({"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]})");
  const Json unplaced = Pod("1", R"({"conditions": [{"type": "PodScheduled", "status": "False",
      "reason": "Unschedulable", "message": "0/3 nodes"}]})");
  const Json crashing =
      Pod("2", R"({"containerStatuses": [{"state": {"waiting": {"reason": "CrashLoopBackOff"}},
      "lastState": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}}]})");
  const Json over_quota =
      Json::parse(R"({"status": {"conditions": [{"type": "ReplicaFailure", "status": "True",
      "reason": "FailedCreate", "message": "exceeded quota"}]}})");
  const auto cause = [](const std::vector<Json>& pods, const Json& deployment = Json::object()) {
    return action::RolloutCause(deployment, pods);
  };
  EXPECT_EQ(cause({unready, unplaced}), "pod 1: Unschedulable: 0/3 nodes");
  EXPECT_EQ(cause({crashing, unplaced}), "pod 2: CrashLoopBackOff; it last exited with code 137 (OOMKilled)");
  EXPECT_EQ(cause(std::vector<Json>(1, unready)),
            "pod 3: is running, but has not passed its readiness probe");
  EXPECT_EQ(cause({}, over_quota), "FailedCreate: exceeded quota");
}

TEST(Rollout, AnEvictedPodIsNotLeft) {
  const std::vector pods{Pod("a", R"({"phase": "Failed"})"), Pod("b", R"({"phase": "Running"})")};
  EXPECT_THAT(action::LivingPods(pods), ElementsAre("b"));
}

}  // namespace weft::test::plan_test
