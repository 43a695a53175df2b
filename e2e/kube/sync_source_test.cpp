#include <csignal>
#include <regex>

#include "e2e/kube/operator_fixture.h"

namespace weft::test::sync_source_test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class InACluster : public OperatorFixture {
 protected:
  bool BecomesGone(const std::string& source) const {
    return Eventually([&] { return cluster().Get(Target(source)).is_null(); });
  }
  bool HasSeries(const std::string& source) const {
    return replicas_.back()->Probe("/metrics").body.contains("source=\"" + source + '"');
  }
  bool IsInStatusTable(const std::string& source) const {
    return Weft({"status", "--store", release_->store()}).out.contains(source);
  }
  std::string Events() const {
    return DumpJson(cluster().Get(fmt::format("/api/v1/namespaces/{}/events", ns_)));
  }
};

TEST_F(InACluster, KubectlAppliesWaitsGetsAndDescribes) {
  Start();
  cluster().Apply(ns_,
                  "apiVersion: weft.dev/v1alpha1\nkind: SyncSource\nmetadata: {name: catalog}\n"
                  "spec: {partition: Shop, url: '" +
                      repo_.url() + "'}\n");
  Kubectl({"wait", "--for=condition=Ready", "--timeout=60s", "syncsource/catalog"});
  EXPECT_TRUE(Stored("Shop/Hat"));
  EXPECT_THAT(Kubectl({"get", "syncsources"}),
              ContainsRegex("NAME +READY +OUTCOME +BASELINE +NODES +BLOCKED +AGE\ncatalog +True +Imported +" +
                            first_commit_ + " +3 +0 "));
  ASSERT_TRUE(Eventually([&] { return Events().contains("Imported"); }));
  EXPECT_THAT(Kubectl({"describe", "syncsource/catalog"}), ContainsRegex("Normal +Imported .* weft "));
  EXPECT_THAT(Kubectl({"explain", "syncsource.spec.interval"}), HasSubstr("How often to look"));
  EXPECT_TRUE(Eventually([&] { return IsInStatusTable("catalog"); }));
}

TEST_F(InACluster, ASuspendedSourceIgnoresRequestsUntilItIsResumed) {
  Create("catalog");
  Start();
  ASSERT_TRUE(BecomesReadyAt("catalog", first_commit_));
  const std::string second = repo_.Commit({{"Fez.md", "A fez"}});
  RequestPass("catalog", "one");
  ASSERT_TRUE(BecomesReadyAt("catalog", second));
  EXPECT_EQ(Status("catalog").last_handled_reconcile_at, "one");

  const std::string third = repo_.Commit({{"Wig.md", "A wig"}});
  Patch("catalog",
        {{"spec", {{"suspend", true}}}, {"metadata", {{"annotations", {{"weft.dev/requested-at", "two"}}}}}});
  ASSERT_TRUE(Eventually([&] { return Status("catalog").observed_generation == 2; }));
  EXPECT_EQ(Status("catalog").baseline, second);
  Patch("catalog", {{"spec", {{"suspend", false}}}});
  EXPECT_TRUE(BecomesReadyAt("catalog", third));
}

TEST_F(InACluster, AHeldPruneWaitsForItsAnnotation) {
  Create("catalog");
  Start();
  ASSERT_TRUE(BecomesReadyAt("catalog", first_commit_));
  const std::string emptied =
      repo_.Commit({{"Hat.md", std::nullopt}, {"Cap.md", std::nullopt}, {".keep", ""}});
  RequestPass("catalog", "now");
  ASSERT_TRUE(BecomesReadyAt("catalog", emptied));
  const resource::Condition held = Condition("catalog", "PruneHeld");
  ASSERT_TRUE(held.status);
  EXPECT_TRUE(Stored("catalog/Hat"));

  std::smatch digest;
  ASSERT_TRUE(std::regex_search(held.message, digest, std::regex("weft.dev/confirm-prune: (\\w+)")))
      << held.message;
  Kubectl({"annotate", "syncsource/catalog", "weft.dev/confirm-prune=" + digest.str(1)});
  EXPECT_TRUE(Eventually([&] { return !Condition("catalog", "PruneHeld").status; }));
  EXPECT_FALSE(Stored("catalog/Hat"));
}

TEST_F(InACluster, DeletionFollowsThePolicyAndTakesSeriesAndStatusAlong) {
  Create("orphaning");
  Create("deleting", {{"deletionPolicy", "Delete"}}, {{"finalizers", {"other.example/hold"}}});
  Start();
  for (const std::string name : {"orphaning", "deleting"}) {
    ASSERT_TRUE(BecomesReadyAt(name, first_commit_));
    ASSERT_TRUE(Eventually([&] { return HasSeries(name) && IsInStatusTable(name); }));
    Delete(name);
  }
  EXPECT_TRUE(Eventually([&] {
    return cluster().Get(Target("deleting"))["metadata"]["finalizers"] == Json::array({"other.example/hold"});
  }));
  Patch("deleting", {{"metadata", {{"finalizers", nullptr}}}});
  for (const std::string name : {"orphaning", "deleting"}) {
    EXPECT_TRUE(BecomesGone(name));
    EXPECT_TRUE(Eventually([&] { return !HasSeries(name) && !IsInStatusTable(name); })) << name;
  }
  EXPECT_TRUE(Stored("orphaning/Hat"));
  EXPECT_FALSE(Stored("deleting/Hat"));
}

TEST_F(InACluster, ASourceDeletedWhileTheOperatorIsDownIsDealtWithAtItsStart) {
  Create("orphaning");
  Create("deleting", {{"deletionPolicy", "Delete"}});
  Start();
  ASSERT_TRUE(BecomesReadyAt("orphaning", first_commit_) && BecomesReadyAt("deleting", first_commit_));
  ASSERT_TRUE(Eventually([&] { return IsInStatusTable("orphaning"); }));
  EXPECT_EQ(replicas_[0]->Stop(SIGTERM), 0);
  Delete("orphaning");
  Delete("deleting");
  Start();
  EXPECT_TRUE(BecomesGone("deleting"));
  EXPECT_TRUE(Eventually([&] { return !IsInStatusTable("orphaning"); }));
  EXPECT_FALSE(Stored("deleting/Hat"));
  EXPECT_TRUE(Stored("orphaning/Hat"));
}

TEST_F(InACluster, ARenamedSourceKeepsItsNodes) {
  Create("before", {{"partition", "Shop"}});
  Start();
  ASSERT_TRUE(BecomesReadyAt("before", first_commit_));
  const auto hat = [&] { return WeftJson({"get", "Shop/Hat", "--store", release_->store()}); };
  const Json version = hat().at("version");

  // As `kubectl apply --prune` does it: the new one comes before the old one goes.
  Create("after", {{"partition", "Shop"}});
  ASSERT_TRUE(Eventually([&] { return Status("after").invalid.count > 0; }));
  Delete("before");
  ASSERT_TRUE(BecomesReadyAt("after", first_commit_));
  EXPECT_EQ(hat().at("version"), version);
  const std::string head = repo_.Commit({{"Cap.md", std::nullopt}});
  RequestPass("after", "now");
  ASSERT_TRUE(BecomesReadyAt("after", head));
  EXPECT_FALSE(Stored("Shop/Cap"));
}

TEST_F(InACluster, ASourceThatLeavesItsShardKeepsItsNodes) {
  Install("selector: shard=a");
  Create("mine", {{"deletionPolicy", "Delete"}}, {{"labels", {{"shard", "a"}}}});
  Create("theirs", Json::object(), {{"labels", {{"shard", "b"}}}});
  Start();
  ASSERT_TRUE(BecomesReadyAt("mine", first_commit_));
  ASSERT_TRUE(HasSeries("mine"));
  EXPECT_FALSE(HasSeries("theirs"));
  Kubectl({"label", "--overwrite", "syncsource/mine", "shard=b"});
  ASSERT_TRUE(Eventually([&] { return !HasSeries("mine"); }));
  EXPECT_TRUE(Stored("mine/Hat"));
  EXPECT_FALSE(Stored("theirs/Hat"));
}

TEST_F(InACluster, ANamespaceThatItMayNotReadHoldsUpNoOther) {
  const std::string other = cluster().NewNamespace("other");
  Install("watchNamespaces: [" + other + "]");
  Create("here");
  Create(other + "/there");
  const Operator& weft = Start({"--namespace=kube-public"});
  EXPECT_TRUE(BecomesReadyAt("here", first_commit_) && BecomesReadyAt(other + "/there", first_commit_));
  EXPECT_THAT(weft.Log(), AllOf(HasSubstr("HTTP 403"), HasSubstr("kube-public")));
  Delete("here");
  EXPECT_TRUE(Eventually([&] { return !HasSeries("here"); }));
}

TEST_F(InACluster, TwentyThousandBlockedNodesGiveAnExactCount) {
  const std::string item = R"({"nodeType": "Elsewhere/Product"})";
  std::string stream = fmt::format("blob\nmark :1\ndata {}\n{}\n", item.size(), item) +
                       "commit refs/heads/many\ncommitter editor <editor@example.org> 0 +0000\ndata 0\n";
  for (int i = 0; i < 20'000; ++i) stream += fmt::format("M 100644 :1 Items/{}/{}.json\n", i / 100, i);
  Sh({"git", "-C", repo_.path(), "fast-import", "--quiet"}, stream);
  Create("catalog", {{"ref", {{"branch", "many"}}}});
  Start();
  ASSERT_TRUE(Eventually([&] { return Status("catalog").blocked.count > 0; }));
  EXPECT_EQ(Status("catalog").blocked.count, 20'000);
  EXPECT_EQ(Status("catalog").blocked.sample.size(), 20);
  EXPECT_TRUE(Condition("catalog", "Ready").status);
  EXPECT_TRUE(Eventually([&] { return Events().contains("\"Warning\""); }));
}

TEST_F(InACluster, ASourceThatStaysBrokenBacksOffAndWritesNoStatus) {
  Create("catalog", {{"ref", {{"branch", "later"}}}});
  const Operator& weft = Start();
  EXPECT_THAT(AwaitFailure("catalog"), HasSubstr("later"));
  const auto patches = [&] { return weft.Metric("rest_client_requests_total", {{"method", "PATCH"}}); };
  const auto retries = [&] { return weft.Metric("workqueue_retries_total").value_or(0); };
  ASSERT_TRUE(Eventually([&] { return retries() >= 1; }));
  const Json before = cluster().Get(Target("catalog"));
  const auto patches_before = patches();
  ASSERT_GE(patches_before, 1);
  const double retries_before = retries();
  ASSERT_TRUE(Eventually([&] { return retries() >= retries_before + 2; }));
  EXPECT_EQ(cluster().Get(Target("catalog")), before);
  EXPECT_EQ(patches(), patches_before);
  EXPECT_EQ(cluster().Get(fmt::format("/api/v1/namespaces/{}/events", ns_))["items"].size(), 1);
}

}  // namespace
}  // namespace weft::test::sync_source_test
