// `weft run -f`. Every interval is an hour, so whatever happens here happens because a change was noticed.

#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "e2e/support/weft.h"
#include "tests/support/expect.h"
#include "tests/support/workspace.h"

namespace weft::test::directory_test {

namespace fs = std::filesystem;
using testing::HasSubstr;

const std::string kAction = R"(apiVersion: weft.dev/v1alpha1
kind: InstanceAction
metadata: {name: plan}
spec: {requestedAction: Provision, deployment: web, dryRun: true}
)";

// A source called `name`, for the folder of that name and the partition of that name.
std::string Source(const std::string& name, const std::string& more = {}) {
  return fmt::format(
      "---\napiVersion: weft.dev/v1alpha1\nkind: SyncSource\nmetadata: {{name: {0}}}\n"
      "spec:\n  directory: ../{0}\n  partition: {0}\n  interval: 1h\n  {1}\n",
      name, more);
}

class DirectoryFeed : public testing::Test {
 protected:
  DirectoryFeed() {
    folder_.Write({{"a/Page.md", "a"}, {"b/Page.md", "b"}, {"c/Page.md", "c"}});
    fs::create_directory(manifests_);
  }
  void TearDown() override {
    if (HasFailure() && weft_) std::cerr << weft_->Log();
  }

  void Start() { weft_.emplace(std::vector<std::string>{"-f", manifests_, "--store", store_}); }
  Exit Once() const { return Weft({"run", "-f", manifests_, "--store", store_, "--once"}); }
  bool Has(const std::string& path) const { return Weft({"get", path, "--store", store_}).code == 0; }
  bool Gets(const std::string& path) const {
    return Eventually([&] { return Has(path); });
  }
  bool Logs(std::string_view text) const {
    return Eventually([&] { return weft_->Log().contains(text); });
  }
  std::optional<double> Ready(const std::string& source) const {
    return weft_->Metric("weft_source_ready", {{"source", source}});
  }
  bool Forgets(const std::string& source) const {
    return Eventually(
        [&] { return !Ready(source) && Weft({"status", source, "--store", store_}).code != 0; });
  }

  // Updates a ConfigMap volume in the kubelet's steps.
  void Mount(const std::map<std::string, std::string>& files) {
    const std::string before = fmt::format("..{}", mounts_++);
    const std::string now = fmt::format("..{}", mounts_);
    for (const auto& [name, text] : files) Must(WriteFile(manifests_ / now / name, text));
    fs::create_symlink(now, manifests_ / "..data_tmp");
    fs::rename(manifests_ / "..data_tmp", manifests_ / "..data");
    for (const auto& [name, text] : files) {
      if (!fs::is_symlink(manifests_ / name)) fs::create_symlink("..data/" + name, manifests_ / name);
    }
    for (const auto& entry : fs::directory_iterator(manifests_)) {
      if (!fs::exists(entry.path())) fs::remove(entry);
    }
    fs::remove_all(manifests_ / before);
  }

  Workspace folder_;
  const fs::path manifests_ = folder_ / "manifests";
  const std::string store_ = folder_ / "weft.db";
  int mounts_ = 0;
  std::optional<Operator> weft_;
};

TEST_F(DirectoryFeed, FollowsASourcesFilesFromBeforeItsFolderExists) {
  folder_.Write({{"manifests/late.yaml", Source("late")}});
  Start();
  ASSERT_TRUE(Eventually([&] { return weft_->Metric("weft_baseline_held") == 1; }));
  folder_.Write({{"late/One.md", "1"}});
  ASSERT_TRUE(Gets("late/One"));
  folder_.Write({{"late/new/folder/Two.md", "2"}});
  ASSERT_TRUE(Gets("late/new/folder/Two"));
  folder_.Write({{"late/new/folder/Two.md", std::nullopt}});
  EXPECT_TRUE(Eventually([&] { return !Has("late/new/folder/Two"); }));
}

TEST_F(DirectoryFeed, FollowsAConfigMapThroughItsSwaps) {
  Mount({{"one.yaml", Source("a", "deletionPolicy: Delete")}});
  Start();
  ASSERT_TRUE(Gets("a/Page"));
  Mount({{"one.yaml", Source("a", "deletionPolicy: Delete") + Source("b")}});
  ASSERT_TRUE(Gets("b/Page"));
  Mount({{"renamed.yaml", Source("a", "deletionPolicy: Delete")}, {"new.yaml", Source("c")}});
  ASSERT_TRUE(Gets("c/Page"));
  EXPECT_TRUE(Forgets("b"));
  EXPECT_TRUE(Logs(R"("source removed","source":"default/b")"));
  EXPECT_FALSE(weft_->Log().contains(R"("source removed","source":"default/a")"));
  EXPECT_TRUE(Has("a/Page"));
}

TEST_F(DirectoryFeed, DeletionFollowsEachSourcesPolicy) {
  folder_.Write({{"manifests/all.yaml", Source("a", "deletionPolicy: Delete") + Source("b")}});
  Start();
  ASSERT_TRUE(Gets("a/Page") && Gets("b/Page"));
  folder_.Write({{"manifests/all.yaml", std::nullopt}});
  EXPECT_TRUE(Forgets("a") && Forgets("b"));
  EXPECT_FALSE(Has("a/Page"));
  EXPECT_TRUE(Has("b/Page"));
}

TEST_F(DirectoryFeed, AFileThatStopsParsingKeepsItsSourcesAndPutsOffDeletions) {
  folder_.Write(
      {{"manifests/a.yaml", Source("a")}, {"manifests/b.yaml", Source("b", "deletionPolicy: Delete")}});
  Start();
  ASSERT_TRUE(Gets("a/Page") && Gets("b/Page"));
  folder_.Write({{"manifests/a.yaml", Source("a", "ignore: [")}});
  ASSERT_TRUE(Logs("a.yaml: line "));
  folder_.Write({{"manifests/b.yaml", std::nullopt}});
  folder_.Write({{"manifests/c.yaml", Source("c")}, {"a/More.md", "a"}, {"b/More.md", "b"}});
  EXPECT_TRUE(Gets("c/Page") && Gets("a/More") && Gets("b/More"));

  folder_.Write({{"manifests/a.yaml", Source("a")}});
  EXPECT_TRUE(Forgets("b"));
  EXPECT_FALSE(Has("b/Page"));
  EXPECT_EQ(Ready("a"), 1);
}

TEST_F(DirectoryFeed, ASourceMissingAtStartUpIsOrphanedWhateverItsPolicy) {
  folder_.Write({{"manifests/a.yaml", Source("a", "deletionPolicy: Delete")}});
  ASSERT_EQ(Once().code, 0);
  ASSERT_EQ(Weft({"status", "a", "--store", store_}).code, 0);
  folder_.Write({{"manifests/a.yaml", std::nullopt}});
  Start();
  EXPECT_TRUE(Forgets("a"));
  EXPECT_TRUE(Has("a/Page"));
}

TEST_F(DirectoryFeed, OnceImportsWhatItCanAndFailsOnAFaultyManifest) {
  folder_.Write({{"manifests/a.yaml", Source("a")},
                 {"manifests/b.yaml", Source("b", "syncmode: Additive")},
                 {"manifests/c.yaml", "apiVersion: weft.dev/v1alpha1\nkind: SyncSorce\n"}});
  Exit exit = Once();
  EXPECT_EQ(exit.code, 1);
  EXPECT_THAT(exit.err, HasSubstr("b.yaml: line 9: spec.syncmode: unknown field; it is spelt syncMode"));
  EXPECT_TRUE(Has("a/Page"));
  EXPECT_FALSE(Has("b/Page"));

  folder_.Write({{"manifests/b.yaml", Source("b")}});
  exit = Once();
  EXPECT_EQ(exit.code, 1);
  EXPECT_THAT(exit.err, HasSubstr("c.yaml: line 2: kind: expected SyncSource or InstanceAction"));
  folder_.Write({{"manifests/c.yaml", std::nullopt}});
  EXPECT_EQ(Once().code, 0);
}

TEST_F(DirectoryFeed, AFinishedActionDoesNotRunAgainWhenItsFileComesBack) {
  const auto finished = [&] { return weft_->Metric("weft_actions_total"); };
  const auto run_until_finished = [&](const std::string& action) {
    folder_.Write({{"manifests/action.yaml", action}});
    weft_.emplace(std::vector<std::string>{"-f", manifests_, "--store", store_, "--index-grace", "10ms",
                                           "--action-workers", "1"});
    return Eventually([&] { return finished() >= 1; });
  };
  ASSERT_TRUE(run_until_finished(kAction));
  EXPECT_EQ(weft_->Stop(SIGTERM), 0);
  folder_.Write({{"manifests/action.yaml", std::nullopt}});
  Once();

  // The later action shows that the loop has been past the first.
  std::string later = kAction;
  later.replace(later.find("name: plan"), 10, "name: then");
  later.replace(later.find("Provision"), 9, "Restart");
  ASSERT_TRUE(run_until_finished(kAction + "---\n" + later));
  EXPECT_EQ(weft_->Metric("weft_actions_total", {{"action", "Restart"}}), 1);
  EXPECT_EQ(finished(), 1);
}

TEST_F(DirectoryFeed, SigtermInALargePassEndsCleanlyAndTheNextStartConverges) {
  for (int i = 0; i < 3000; ++i) Must(WriteFile(folder_ / fmt::format("a/{}/{}.md", i % 30, i), "page"));
  folder_.Write({{"manifests/a.yaml", Source("a")}});
  Start();
  EXPECT_EQ(weft_->Stop(SIGTERM), 0);
  EXPECT_EQ(Has("a/0/0"), Has("a/29/2999"));

  Start();
  EXPECT_TRUE(Eventually([&] { return weft_->Metric("weft_source_nodes") == 3002; }));
  EXPECT_EQ(weft_->Probe("/readyz").status, 200);
  EXPECT_EQ(weft_->Stop(SIGINT), 0);
}

}  // namespace weft::test::directory_test
