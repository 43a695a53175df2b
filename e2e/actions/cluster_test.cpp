#include <fmt/format.h>

#include <csignal>
#include <iostream>

#include "base/yaml.h"
#include "e2e/actions/fixture.h"

namespace weft::test::cluster_test {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;

std::string Do(const std::string& verb, const std::string& more = "") {
  return fmt::format("requestedAction: {}, deployment: build, {}", verb, more);
}

std::vector<std::string> PlanIn(const Json& status) {
  std::vector<std::string> lines;
  for (const Json& object : status.at("plan")) {
    std::string line = object.value("change", "") + ' ' + object.value("kind", "");
    for (const std::string field : object.value("fields", Json::array())) line += ' ' + field;
    lines.push_back(line);
  }
  return lines;
}

// The operator as the chart runs it, with the chart's service account.
class InCluster : public GrantedCluster {
 protected:
  void Start(const std::string& record) {
    repo_.Commit({{"Deployments/build.yaml", record}});
    cluster().Apply(ops_, SourceYaml(repo_.url()));
    weft_ = release_->Start({"--allow-local", repo_.path(), "--index-grace=200ms"});
  }
  void TearDown() override {
    if (weft_ && HasFailure()) std::cerr << weft_->Log();
  }

  [[nodiscard]] std::string Actions() const {
    return "/apis/weft.dev/v1alpha1/namespaces/" + ops_ + "/instanceactions";
  }
  std::string Create(const std::string& spec) {
    const std::string name = fmt::format("a{}", ++created_);
    cluster().Must2xx("POST", Actions(), *Must(ParseYaml(ActionYaml(name, spec))).at(0).value);
    return name;
  }
  [[nodiscard]] Json StatusOf(const std::string& name) const {
    return cluster().Get(Actions() + '/' + name).value("status", Json::object());
  }
  enum class Controllers { kRun, kStall };
  [[nodiscard]] Json Await(const std::string& name, Controllers controllers = Controllers::kRun) const {
    Json status;
    EXPECT_TRUE(Eventually([&] {
      status = StatusOf(name);
      if (StateIn(status).starts_with("Running") && controllers == Controllers::kRun) PlayControllers();
      return HasFinished(status);
    })) << status;
    return status;
  }
  Json Succeed(const std::string& spec) {
    const Json status = Await(Create(spec));
    EXPECT_EQ(status.value("phase", ""), "Succeeded") << status;
    return status;
  }
  [[nodiscard]] bool Says(const std::string& name, const std::string& words) const {
    return Eventually([&] { return StatusOf(name).value("message", "").contains(words); });
  }

  [[nodiscard]] Json Spec(const char* pointer) const {
    return Object("deployments").at("spec").at(Json::json_pointer(pointer));
  }
  [[nodiscard]] Json Image() const { return Spec("/template/spec/containers/0/image"); }
  // As the ReplicaSet controller would, so it has to pass the namespace's `restricted` admission.
  void CreatePod() const {
    std::ignore = cluster().Call("POST", Path("serviceaccounts", ""), R"({"metadata": {"name": "default"}})");
    Json pod = Spec("/template");
    pod["metadata"]["name"] = "build-1";
    cluster().Must2xx("POST", Path("pods", ""), pod);
  }

  std::unique_ptr<Operator> weft_;
  int created_ = 0;
};

TEST_F(InCluster, OneInstanceGoesThroughAllSixVerbs) {
  Start(RecordYaml(shop_, "1.0",
                   kHostAndVolume +
                       "  replicas: 2\n  healthPath: /healthz\n  tlsSecret: tls\n  ingressClassName: edge\n"
                       "  env: {CURRENCY: EUR}\n  envFromSecrets: [db]\n  imagePullSecret: pull\n"
                       "  resources: {requests: {memory: 256Mi, cpu: 0.5}}\n  owner: payments\n"));
  const Json dry = Succeed(Do("Provision", "dryRun: true"));
  EXPECT_THAT(PlanIn(dry), ElementsAre("Create PersistentVolumeClaim", "Create Deployment", "Create Service",
                                       "Create Ingress"));
  EXPECT_EQ(dry["plan"][3]["manifest"]["spec"]["rules"][0]["host"], "build.example.org");
  EXPECT_THAT(Versions(), IsEmpty());

  const Json provision = Succeed(Do("Provision"));
  EXPECT_EQ(provision["record"]["revision"], repo_.Git({"rev-parse", "HEAD"}));
  EXPECT_EQ(provision["record"]["ignoredFields"], Json::array({"owner"}));
  const auto provisioned = Versions();
  ASSERT_EQ(provisioned.size(), 4);
  EXPECT_THAT(PlanIn(Succeed(Do("Provision"))), testing::Each(testing::StartsWith("Unchanged")));
  EXPECT_EQ(Versions(), provisioned);

  EXPECT_EQ(Succeed(Do("Roll", "imageTag: hotfix"))["previousImage"], "registry.example/web:1.0");
  EXPECT_EQ(Spec("/template/spec/containers/0/env/0/value"), "EUR");
  const std::string restart = Create(Do("Restart"));
  EXPECT_EQ(StateIn(Await(restart)), "Succeeded Completed");
  EXPECT_EQ(Spec("/template/metadata/annotations/weft.dev~1restarted-by"),
            cluster().Get(Actions() + '/' + restart)["metadata"]["uid"]);

  CreatePod();
  const std::string suspend = Create(Do("Suspend"));
  EXPECT_TRUE(Says(suspend, "1 pod left: build-1"));
  cluster().Must2xx("DELETE", Path("pods", "build-1"), nullptr);
  EXPECT_EQ(StateIn(Await(suspend)), "Succeeded Completed");

  const Json suspended = Object("deployments")["spec"];
  EXPECT_THAT(Succeed(Do("Provision")).value("message", ""), HasSubstr("web:hotfix, and stays suspended"));
  EXPECT_EQ(Object("deployments")["spec"], suspended);
  EXPECT_EQ(Spec("/replicas"), 0);
  Succeed(Do("Reactivate"));
  EXPECT_EQ(Spec("/replicas"), 2);
  EXPECT_EQ(Image(), "registry.example/web:hotfix");

  Succeed(kConfirmedTeardown);
  EXPECT_THAT(Versions(), ElementsAre(Key("persistentvolumeclaims/build-data")));
  Succeed(kConfirmedTeardown + ", deleteVolumes: true");
  EXPECT_THAT(Versions(), IsEmpty());

  cluster().Kubectl({"wait", "-n", ops_, "--for=condition=Ready", "instanceactions", "--all"});
  EXPECT_THAT(
      cluster().Kubectl({"get", "-n", ops_, "instanceaction", restart}),
      ContainsRegex("ACTION +DEPLOYMENT +PHASE +REASON +AGE\n.* Restart +build +Succeeded +Completed"));
  EXPECT_THAT(cluster().Kubectl({"events", "-n", ops_, "--for=instanceaction/" + restart}),
              AllOf(HasSubstr("Started"), HasSubstr("was restarted")));
  EXPECT_EQ(weft_->Metric("weft_actions_total", {{"phase", "Succeeded"}}), created_);
  EXPECT_EQ(weft_->Metric("weft_actions_active"), 0);
}

TEST_F(InCluster, APushFollowedAtOnceByAnActionDeploysWhatWasPushed) {
  Start(RecordYaml(shop_, "1.0", "  host: build.example.org\n  env: {OLD: x}\n"));
  Succeed(Do("Provision"));
  const std::string pinned =
      repo_.Commit({{"Deployments/build.yaml", RecordYaml(shop_, "2.0", "  host: build.example.org\n")}});
  EXPECT_EQ(Succeed(Do("Roll"))["record"]["revision"], pinned);
  EXPECT_EQ(Image(), "registry.example/web:2.0");

  // The first volume changes the strategy, and the probe changes its kind.
  Succeed(Do("Roll", "imageTag: hotfix"));
  repo_.Commit(
      {{"Deployments/build.yaml", RecordYaml(shop_, "3.0",
                                             "  healthPath: /up\n  httpPort: 9000\n"
                                             "  volumes: [{name: data, mountPath: /data, size: 1Gi}]\n")}});
  EXPECT_THAT(PlanIn(Succeed(Do("Provision"))),
              ElementsAre("Create PersistentVolumeClaim", HasSubstr("spec.template.spec.containers[0].image"),
                          "Unchanged Service", "Delete Ingress"));
  EXPECT_EQ(Image(), "registry.example/web:3.0");
  EXPECT_EQ(Spec("/strategy"), Json({{"type", "Recreate"}}));
  EXPECT_FALSE(Spec("/template/spec/containers/0").contains("env"));
  EXPECT_TRUE(Object("ingresses").is_null());

  repo_.Commit({{"Deployments/build.yaml", RecordYaml(shop_, "3.0")}});
  Succeed(Do("Provision"));
  EXPECT_FALSE(Object("persistentvolumeclaims", "build-data").is_null());
}

TEST_F(InCluster, ARolloutThatNeverFinishesFailsWithThePodsCauseAndFreesTheNextAction) {
  Start(RecordYaml(shop_));
  Succeed(Do("Provision"));
  CreatePod();
  cluster().Must2xx("PATCH", Path("pods", "build-1") + "/status",
                    Json::parse(R"({"status": {"containerStatuses": [{
      "name": "app", "image": "web", "imageID": "", "ready": false, "restartCount": 0,
      "state": {"waiting": {"reason": "ImagePullBackOff", "message": "manifest unknown"}}}]}})"));
  const std::string stuck = Create(Do("Roll", "imageTag: typo, timeout: 6s"));
  const std::string next = Create(Do("Roll", "imageTag: fixed"));
  EXPECT_TRUE(Says(next, ops_ + '/' + stuck));

  const Json failed = Await(stuck, Controllers::kStall);
  EXPECT_EQ(StateIn(failed), "Failed Timeout");
  EXPECT_THAT(
      failed.value("message", ""),
      AllOf(HasSubstr("await rollout"), HasSubstr("pod build-1: ImagePullBackOff: manifest unknown")));
  const Json fixed = Await(next);
  EXPECT_EQ(StateIn(fixed), "Succeeded Completed");
  EXPECT_EQ(fixed["previousImage"], "registry.example/web:typo");
}

TEST_F(InCluster, EachRefusalChangesNothing) {
  const std::string other = cluster().NewNamespace("other");
  repo_.Write(
      {{"Deployments/stray.yaml", RecordYaml(other)},
       {"Deployments/home.yaml", RecordYaml(ops_)},
       {"Deployments/broken.yaml", RecordYaml(shop_, "1.0", "  replicas: many\n")},
       {"Deployments/greedy.yaml",
        RecordYaml(shop_, "1.0", kHostAndVolume + "  resources: {requests: {cpu: 2}, limits: {cpu: 1}}\n")},
       {"Deployments/taken.yaml", RecordYaml(shop_)}});
  Start(RecordYaml(shop_));
  cluster().Kubectl({"create", "service", "clusterip", "taken", "--tcp=80", "-n", shop_});
  const auto empty = Versions();
  Succeed(Do("Provision"));
  const auto before = Versions();
  ASSERT_NE(before, empty);

  const auto expect_refused = [&](const std::string& spec, const std::string& reason,
                                  const std::string& words) {
    const Json status = Await(Create(spec), Controllers::kStall);
    EXPECT_EQ(StateIn(status), "Refused " + reason) << spec;
    EXPECT_THAT(status.value("message", ""), HasSubstr(words));
    EXPECT_EQ(Versions(), before) << spec;
  };
  const std::string provision = "requestedAction: Provision, deployment: ";
  expect_refused(provision + "home", "NotGranted", fmt::format("--grant {0}={0}", ops_));
  expect_refused(provision + "stray", "NotGranted", fmt::format("--grant {}={}", ops_, other));
  expect_refused(provision + "broken", "InvalidRecord", "replicas");
  expect_refused(provision + "greedy", "Rejected", "apply Deployment/greedy");
  expect_refused(provision + "taken", "NotOwned", "Service/taken");
  expect_refused(provision + "absent", "NoRecord", "listed: Deployments/broken, Deployments/build");
  expect_refused(Do("Restart", "notAfter: '2001-01-01T00:00:00Z'"), "Expired", "2001-01-01");
  expect_refused(Do("Restart", "dryrun: true"), "InvalidSpec", "it is spelt dryRun");
  expect_refused(Do("Restart", "dryRun: null"), "InvalidSpec", "dryRun: has no value");
  expect_refused(Do("Teardown", "notAfter: '2999-01-01T00:00:00Z'"), "NotConfirmed", "confirmation");
  EXPECT_EQ(weft_->Metric("weft_refusals_total", {{"operation", "action"}}), 10);

  cluster().Kubectl({"delete", "rolebindings", "--all", "-n", shop_});
  const std::vector<std::string> can_get{
      "auth", "can-i", "get", "deployments", "-n", shop_, "--as=system:serviceaccount:" + ops_ + ":weft"};
  ASSERT_TRUE(Eventually([&] { return cluster().TryKubectl(can_get).code != 0; }));
  expect_refused(Do("Restart"), "Forbidden", "HTTP 403");
}

TEST_F(InCluster, ASpecCannotChangeAndAFinishedActionStaysFinishedWithoutItsStatus) {
  Start(RecordYaml(shop_));
  const std::string name = Create(Do("Provision"));
  const Json finished = Await(name);
  const std::string misspelt = Create(Do("Provision", "dryrun: true"));
  for (const auto& [action, patch] : {std::pair{name, R"({"spec": {"deployment": "other"}})"},
                                      {misspelt, R"({"spec": {"dryrun": null}})"}}) {
    EXPECT_THAT(cluster().Call("PATCH", Actions() + '/' + action, patch).body,
                HasSubstr("spec cannot change"));
  }

  weft_->Stop(SIGTERM);
  cluster().Must2xx("DELETE", Path("deployments"), nullptr);
  cluster().Must2xx("PATCH", Actions() + '/' + name + "/status", {{"status", nullptr}});
  ASSERT_FALSE(HasFinished(StatusOf(name)));
  cluster().Apply(ops_, ActionYaml(name, Do("Provision")));
  weft_ = release_->Start({"--allow-local", repo_.path()});
  EXPECT_EQ(Await(name), finished);
  EXPECT_TRUE(Object("deployments").is_null());
}

}  // namespace weft::test::cluster_test
