#include <fmt/format.h>

#include <csignal>
#include <mutex>
#include <set>

#include "e2e/actions/fixture.h"
#include "e2e/support/fault_proxy.h"

namespace weft::test::kill_test {

// Directory mode, with the chart's service account behind a proxy that kills the operator twice at each
// change: as the change goes to the server, so that it is made and not recorded, and at the first request
// after the successor has recorded it.
class Killing : public GrantedCluster {
 protected:
  void SetUp() override {
    GrantedCluster::SetUp();
    if (IsSkipped()) return;
    proxy_.emplace(cluster());
    proxy_->Inject([this](const httplib::Request& request, httplib::Response&) {
      Witness(request);
      return false;
    });
    release_->SetServer(proxy_->url());
    repo_.Commit({{"Deployments/build.yaml", RecordYaml(shop_, "1.0", kHostAndVolume)}});
    folder_.Write({{"manifests/source.yaml", SourceYaml(repo_.url())}});
  }

  void Witness(const httplib::Request& request) {
    const std::scoped_lock lock(mutex_);
    ++requests_;
    const bool writes =
        request.method != "GET" && !request.has_param("dryRun") && !request.body.contains("dryRun");
    const bool first_try = writes && written_.insert(request.path).second;
    const bool after_a_step = std::exchange(just_wrote_, writes && !first_try);
    if (!weft_ || (!first_try && !after_a_step)) return;
    weft_->Stop(SIGKILL);
    ++kills_;
  }

  [[nodiscard]] std::vector<std::string> RunArguments() const {
    return {"run",          "--once",
            "-f",           folder_ / "manifests",
            "--store",      folder_ / "mesh.db",
            "--kubeconfig", release_->HostPath("/kubeconfig"),
            "--grant",      "default=" + shop_};
  }

  // Starts the operator again and again until it ends by itself, and gives the number of kills.
  int RunToTheEnd(const std::string& name, const std::string& spec) {
    folder_.Write({{"manifests/" + name + ".yaml", ActionYaml(name, spec)}});
    Command command{.arguments = RunArguments(), .environment = {{"XDG_CACHE_HOME", folder_ / "cache"}}};
    command.arguments.insert(command.arguments.begin(), WeftBinary());
    int kills_seen = -1;
    const bool ended = Eventually([&] {
      PlayControllers();
      const std::scoped_lock lock(mutex_);
      if (std::exchange(kills_seen, kills_) != kills_) weft_.emplace(command);
      return !weft_->Running();
    });
    const std::scoped_lock lock(mutex_);
    EXPECT_TRUE(ended && weft_->Wait() == 0) << weft_->Log();
    EXPECT_THAT(Weft({"status", name, "--store", folder_ / "mesh.db"}).out, testing::HasSubstr("Succeeded"));
    weft_.reset();
    written_.clear();
    return std::exchange(kills_, 0);
  }

  Workspace folder_;
  std::mutex mutex_;
  std::optional<Process> weft_;
  std::set<std::string> written_;
  bool just_wrote_ = false;
  int kills_ = 0;
  int requests_ = 0;
  std::optional<FaultProxy> proxy_;
};

TEST_F(Killing, ASuccessorFinishesEveryVerbAndNoFinishedActionRunsAgain) {
  EXPECT_GE(RunToTheEnd("provision", "requestedAction: Provision, deployment: build"), 8);
  EXPECT_EQ(Versions().size(), 4);

  // Each changes the Deployment exactly once: a Restart that ran twice would restart twice.
  for (const std::string verb : {"Roll, imageTag: v2", "Restart", "Suspend", "Reactivate"}) {
    const int generation = Object("deployments")["metadata"]["generation"];
    const std::string name = fmt::format("step-{}", generation);
    EXPECT_EQ(RunToTheEnd(name, "deployment: build, requestedAction: " + verb), 2) << verb;
    EXPECT_EQ(Object("deployments")["metadata"]["generation"], generation + 1) << verb;
  }
  EXPECT_EQ(Object("deployments").at("/spec/template/spec/containers/0/image"_json_pointer),
            "registry.example/web:v2");

  // A repeated delete finds nothing to send, so there is one kill for each.
  EXPECT_GE(RunToTheEnd("teardown", kConfirmedTeardown + ", deleteVolumes: true"), 4);
  EXPECT_THAT(Versions(), testing::IsEmpty());

  const auto requests = [&] {
    const std::scoped_lock lock(mutex_);
    return requests_;
  };
  const int before = requests();
  ASSERT_GT(before, 0);
  EXPECT_EQ(Weft(RunArguments()).code, 0);
  EXPECT_EQ(requests(), before);
}

}  // namespace weft::test::kill_test
