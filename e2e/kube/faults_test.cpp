#include <csignal>

#include "e2e/kube/operator_fixture.h"
#include "e2e/support/fault_proxy.h"

namespace weft::test::faults_test {
namespace {

using testing::HasSubstr;

// Five sources that would lose their nodes if they were taken for deleted, on three pages of a list.
class ClusterFaults : public OperatorFixture {
 protected:
  void StartBehindProxy() {
    proxy_.emplace(cluster());
    Install();
    release_->SetServer(proxy_->url());
    StartWithSources();
  }
  void StartWithSources() {
    for (const char* name : kNames) Create(name, {{"deletionPolicy", "Delete"}});
    Start();
    for (const char* name : kNames) ASSERT_TRUE(BecomesReadyAt(name, first_commit_));
  }
  // An edit, a creation, a deletion, and a source that is deleted and made again.
  void ChangeEverything() {
    head_ = repo_.Commit({{"Fez.md", "A fez"}});
    RequestPass("a", "now");
    Create("new");
    Delete("b");
    Patch("c", {{"metadata", {{"finalizers", nullptr}}}});
    Delete("c");
    Create("c");
  }
  void ExpectNothingLost() {
    for (const char* name : {"a", "new", "c"}) EXPECT_TRUE(BecomesReadyAt(name, head_)) << name;
    EXPECT_TRUE(Eventually([&] { return cluster().Get(Target("b")).is_null(); }));
    EXPECT_FALSE(Stored("b/Hat"));
    for (const std::string name : {"a", "c", "d", "e"}) {
      EXPECT_TRUE(Stored(name + "/Hat")) << name;
      EXPECT_EQ(replicas_[0]->Metric("weft_source_ready", {{"source", name}}), 1) << name;
    }
  }
  void TearDown() override {
    OperatorFixture::TearDown();
    replicas_.clear();
  }
  // Answers the requests that match with that code, and counts them.
  void Refuse(int code, std::function<bool(const httplib::Request&)> matches) {
    proxy_->Inject([this, code, matches](const httplib::Request& request, httplib::Response& response) {
      if (!matches(request)) return false;
      response.status = code;
      if (code == 429) response.set_header("Retry-After", "1");
      ++refused_;
      return true;
    });
  }

  static constexpr std::array kNames{"a", "b", "c", "d", "e"};
  std::atomic<int> refused_ = 0;
  std::optional<FaultProxy> proxy_;
  std::string head_;
};

TEST_F(ClusterFaults, ARestartOfTheApiServerLosesNothing) {
  StartWithSources();
  replicas_[0]->Signal(SIGSTOP);  // So that the changes fall into the gap between two watches.
  cluster().StopApiServer();
  cluster().StartApiServer();
  ChangeEverything();
  replicas_[0]->Signal(SIGCONT);
  ExpectNothingLost();
}

TEST_F(ClusterFaults, AnExpiredWatchLosesNothing) {
  StartBehindProxy();
  proxy_->MuteWatches();
  ChangeEverything();
  EXPECT_EQ(Status("new").baseline, "");
  proxy_->ExpireWatches();
  ExpectNothingLost();
  EXPECT_THAT(replicas_[0]->Log(), HasSubstr("HTTP 410"));
}

TEST_F(ClusterFaults, AListThatFailsOnItsSecondPageDeletesNothing) {
  StartBehindProxy();
  Refuse(500, [](const auto& request) { return request.has_param("continue"); });
  proxy_->ExpireWatches();
  ASSERT_TRUE(Eventually([&] { return refused_ >= 3; }));
  EXPECT_EQ(replicas_[0]->Metric("weft_source_ready"), 5);
  ChangeEverything();
  proxy_->Inject(nullptr);
  ExpectNothingLost();
}

TEST_F(ClusterFaults, ThrottlingLosesNothing) {
  StartBehindProxy();
  Refuse(429, [seen = std::make_shared<std::set<std::string>>()](const auto& request) {
    return seen->insert(request.method + request.path).second;
  });
  proxy_->ExpireWatches();
  ChangeEverything();
  ExpectNothingLost();
  EXPECT_GE(replicas_[0]->Metric("rest_client_requests_total", {{"code", "429"}}), 3);
}

TEST_F(ClusterFaults, ARotatedTokenIsPickedUp) {
  StartBehindProxy();
  const std::string fresh = cluster().Token(ns_, Release::name());
  Refuse(401, [fresh](const auto& request) {
    return request.get_header_value("Authorization") != "Bearer " + fresh;
  });
  proxy_->ExpireWatches();
  ASSERT_TRUE(Eventually([&] { return refused_ >= 2; }));
  ChangeEverything();
  release_->SetToken(fresh);
  ExpectNothingLost();
  EXPECT_THAT(replicas_[0]->Log(), Not(HasSubstr(fresh)));
}

}  // namespace
}  // namespace weft::test::faults_test
