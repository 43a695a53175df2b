#include <fmt/format.h>

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "e2e/support/git_servers.h"
#include "e2e/support/weft.h"
#include "tests/support/expect.h"
#include "tests/support/workspace.h"

namespace weft::test::healing_test {
namespace {

// The operator with one git source. Its interval is an hour, so whatever happens was caused by an event.
class Healing : public testing::Test {
 protected:
  void Declare(const std::string& name, const std::string& spec, const std::string& annotations = {}) {
    work_.Write({{"manifests/" + name + ".yaml",
                  fmt::format("apiVersion: weft.dev/v1alpha1\nkind: SyncSource\n"
                              "metadata: {{name: {}, annotations: {{{}}}}}\nspec: {{interval: 1h, {}}}\n",
                              name, annotations, spec)}});
  }
  void DeclareShop(const std::string& annotations = {}) {
    Declare("shop", "partition: Shop, url: " + repo_.url(), annotations);
  }
  void Start() { weft_.emplace(std::vector<std::string>{"-f", work_ / "manifests", "--store", store_}); }
  void TearDown() override {
    if (HasFailure() && weft_) std::cerr << weft_->Log();
  }

  Json Status(const std::string& name = "shop") {
    const Json detail =
        ParseJson(Weft({"status", name, "--store", store_, "-o", "json"}).out).value_or(Json::object());
    return detail.value("status", Json::object());
  }
  [[nodiscard]] bool Reaches(const char* field, const Json& value) {
    return Eventually([&] { return Status().value(Json::json_pointer(field), Json()) == value; });
  }
  void SyncCatalog(const Files& files) {
    catalog_.Write(files);
    ASSERT_EQ(Weft({"sync", catalog_.path(), "--partition", "Catalog", "--store", store_}).code, 0);
  }

  GitRepo repo_;
  Workspace catalog_;
  Workspace work_;
  const std::string store_ = work_ / "mesh.db";
  std::optional<Operator> weft_;
};

TEST_F(Healing, BlockedSourceMovesOnWaitsWithoutWritingAndHealsAfterARestart) {
  repo_.Commit({{"a.yaml", "nodeType: Shop/Z"},
                {"Z.yaml", "nodeType: NodeType"},
                {"hat.yaml", "nodeType: Catalog/Product"}});
  DeclareShop();
  Start();
  ASSERT_TRUE(Reaches("/outcome", "ImportedWithBlockedCreates"));
  const std::string commit = repo_.Commit({{"later.md", "later"}});
  DeclareShop("weft.dev/requested-at: one");
  ASSERT_TRUE(Reaches("/baseline", commit));
  ASSERT_TRUE(Reaches("/lastHandledReconcileAt", "one"));
  EXPECT_EQ(Status()["nodes"], 4);
  EXPECT_EQ(weft_->Metric("weft_open_items", {{"kind", "blocked"}}), 1);
  EXPECT_EQ(weft_->Metric("weft_refusals_total").value_or(0), 0);
  EXPECT_EQ(weft_->Metric("weft_baseline_held"), 0);

  weft_->Stop(SIGKILL);
  const auto written = [&] { return Must(ReadFile(store_ + "-wal")) + Must(ReadFile(store_)); };
  const std::string before = written();
  Start();
  ASSERT_TRUE(Eventually([&] { return weft_->Metric("weft_import_passes_total") >= 1; }));
  EXPECT_TRUE(written() == before);

  SyncCatalog({{"Product.yaml", "nodeType: NodeType"}});
  EXPECT_TRUE(Reaches("/blocked/count", 0));
  EXPECT_EQ(Status()["nodes"], 5);
  EXPECT_FALSE(written() == before);
}

TEST_F(Healing, TypeThatCameWhileWeWereDownHeals) {
  repo_.Commit({{"hat.yaml", "nodeType: Catalog/Product"}});
  DeclareShop();
  ASSERT_EQ(Weft({"run", "-f", work_ / "manifests", "--once", "--store", store_}).code, 0);
  SyncCatalog({{"Product.yaml", "nodeType: NodeType"}});
  Start();
  EXPECT_TRUE(Reaches("/blocked/count", 0));
}

TEST_F(Healing, HeldTypeGoesWithItsLastInstanceInAnotherSource) {
  repo_.Commit({{"T.yaml", "nodeType: NodeType"}, {"page.md", "page"}});
  DeclareShop();
  Start();
  ASSERT_TRUE(Reaches("/nodes", 3));
  SyncCatalog({{"one.yaml", "nodeType: Shop/T"}, {"page.md", "page"}});
  repo_.Commit({{"T.yaml", std::nullopt}});
  DeclareShop("weft.dev/requested-at: one");
  ASSERT_TRUE(Reaches("/pruneHeld/count", 1));
  SyncCatalog({{"one.yaml", std::nullopt}});
  EXPECT_TRUE(Reaches("/nodes", 2));
}

TEST_F(Healing, RenamedSourceTakesOverItsNodes) {
  repo_.Commit({{"page.md", "page"}});
  Declare("old", "partition: Shop, url: " + repo_.url());
  Start();
  ASSERT_TRUE(Eventually([&] { return Status("old")["nodes"] == 2; }));
  DeclareShop();
  ASSERT_TRUE(Reaches("/invalid/count", 1));
  EXPECT_EQ(weft_->Metric("weft_refusals_total", {{"reason", "PartitionOwned"}}), 1);
  work_.Write({{"manifests/old.yaml", std::nullopt}});
  EXPECT_TRUE(Reaches("/nodes", 2));
  EXPECT_EQ(WeftJson({"get", "Shop/page", "--store", store_})["version"], 1);
}

TEST_F(Healing, BlockedNodesLandFromTheCacheWhileTheServerIsGone) {
  repo_.Commit({{"hat.yaml", "nodeType: Catalog/Product"}});
  HttpGitServer server;
  const std::string spec = "partition: Shop, url: " + server.Serve(repo_.path());
  Declare("shop", spec);
  Start();
  ASSERT_TRUE(Reaches("/blocked/count", 1));
  server.Stop();
  Declare("shop", spec, "weft.dev/requested-at: one");
  ASSERT_TRUE(Reaches("/outcome", "Failed"));
  SyncCatalog({{"Product.yaml", "nodeType: NodeType"}});
  EXPECT_TRUE(Reaches("/blocked/count", 0));
  EXPECT_EQ(Status()["outcome"], "Failed");
}

}  // namespace
}  // namespace weft::test::healing_test
