#include <cstdlib>

#include "e2e/api/served.h"
#include "e2e/support/corpus.h"

namespace weft::test::grants_test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kClosed = "nodeType: PartitionAccessPolicy\ncontent: {breaksInheritance: true}\n";

// Enough pages for their removal to be held.
Files Pages(const std::string& folder, const std::optional<std::string>& text) {
  Files files;
  for (int n = 0; n < 12; ++n) files[fmt::format("{}/Page{}.md", folder, n)] = text;
  return files;
}

Files With(Files files, const Files& more) {
  files.insert(more.begin(), more.end());
  return files;
}

class GrantsInGit : public Served {
 protected:
  void StartShop(const std::string& spec = {}) {
    Start(With(Pages("Shop/Private", "confidential"),
               {{"Shop/Hat.md", "A hat"},
                {"Shop/Private/_Policy.yaml", kClosed},
                {"Shop/_Access/Viewer.yaml", GrantFile("viewer", "Viewer")}}),
          spec);
    ASSERT_EQ(Node("GET", "Shop/Hat", "viewer"), 200);
  }
  void RenamePrivate(const std::string& policy = kClosed) {
    Push(With(With(Pages("Shop/Private", std::nullopt), Pages("Shop/Internal", "confidential")),
              {{"Shop/Private/_Policy.yaml", std::nullopt}, {"Shop/Internal/_Policy.yaml", policy}}));
  }
  void ExpectNothingExposed() {
    const std::string everything = "/api/v1/query?q=path:Shop scope:subtree";
    EXPECT_THAT(weft_->Api("GET", everything, "root").body, HasSubstr("confidential"));
    EXPECT_THAT(weft_->Api("GET", everything, "viewer").body,
                testing::AllOf(HasSubstr("A hat"), Not(HasSubstr("confidential"))));
  }
};

TEST_F(GrantsInGit, ADeletedGrantStopsWorkingWithItsCommitAndEndsWatches) {
  StartShop();
  RawClient watch = Watch("namespace:Shop", "viewer");
  watch.ReadThrough("event: synced");
  Push({{"Shop/_Access/Viewer.yaml", std::nullopt}, {"Shop/Late.md", "Too late"}});
  EXPECT_EQ(Node("GET", "Shop/Hat", "viewer"), 404);
  EXPECT_THAT(watch.ReadToEnd(), testing::AllOf(HasSubstr("AccessRevoked"), Not(HasSubstr("Late"))));
}

TEST_F(GrantsInGit, AClaimOnTheWholePartitionDoesNotKeepAGrant) {
  StartShop();
  ASSERT_EQ(Node("PATCH", "Shop", "root", R"({"syncBehavior": "ExcludeThisAndChildren"})"), 200);
  Push({{"Shop/_Access/Viewer.yaml", std::nullopt}, {"Shop/Hat.md", std::nullopt}});
  EXPECT_EQ(Node("GET", "Shop/Hat", "root"), 200);
  EXPECT_EQ(Node("GET", "Shop/Hat", "viewer"), 404);
}

TEST_F(GrantsInGit, AHeldPruneDoesNotKeepAGrant) {
  StartShop();
  Push(With(Pages("Shop/Private", std::nullopt), {{"Shop/_Access/Viewer.yaml", std::nullopt}}));
  EXPECT_GE(Source()["status"]["pruneHeld"]["count"], 12);
  EXPECT_EQ(Node("GET", "Shop/Hat", "viewer"), 404);
}

TEST_F(GrantsInGit, ARenamedPrivateFolderWhosePruneIsHeldExposesNothing) {
  StartShop();
  RawClient watch = Watch("path:Shop+scope:subtree", "viewer");
  RenamePrivate();
  EXPECT_EQ(Node("GET", "Shop/Private/Page0", "root"), 200);
  ExpectNothingExposed();
  Push({{"Shop/Last.md", "The end"}});
  EXPECT_THAT(watch.ReadThrough("The end"),
              testing::AllOf(HasSubstr("The end"), Not(HasSubstr("Internal")), Not(HasSubstr("Private"))));
}

TEST_F(GrantsInGit, ARenamedPrivateFolderExposesNoEditThatStaysBehind) {
  StartShop(", maxPrunePercent: 100");
  ASSERT_EQ(Node("PATCH", "Shop/Private/Page0", "root", R"({"name": "Edited"})"), 200);
  RenamePrivate();
  EXPECT_EQ(Node("GET", "Shop/Private/Page0", "root"), 200);
  EXPECT_EQ(Node("GET", "Shop/Private/Page1", "root"), 404);
  ExpectNothingExposed();
}

TEST_F(GrantsInGit, ARenamedPrivateFolderExposesNoNodeThatWasMadeThroughTheApi) {
  StartShop(", maxPrunePercent: 100");
  ASSERT_EQ(Node("PUT", "Shop/Private/Note", "root", R"({"content": "confidential"})"), 201);
  RenamePrivate();
  EXPECT_EQ(Node("GET", "Shop/Private/Note", "root"), 200);
  ExpectNothingExposed();
}

TEST_F(GrantsInGit, ARenamedPrivateFolderWhosePolicyIsBrokenExposesNothing) {
  StartShop();
  RenamePrivate("nodeType: PartitionAccessPolicy\ncontent: {breaksInheritance: yes please}\n");
  ExpectNothingExposed();
}

TEST_F(GrantsInGit, ARuleFromGitReplacesALiveOneAtItsPath) {
  StartShop();
  const std::string live =
      R"({"nodeType": "AccessAssignment", "content": {"accessObject": "editor", "roles": [{"role": "Admin"}]}})";
  ASSERT_EQ(Node("PUT", "Shop/_Access/Editor", "root", live), 201);
  ASSERT_EQ(Node("PUT", "Shop/Cap", "editor", "{}"), 201);
  Push({{"Shop/_Access/Editor.yaml", GrantFile("editor", "Viewer")}});
  EXPECT_EQ(Node("PUT", "Shop/Cap", "editor", "{}"), 403);
  EXPECT_EQ(Node("PUT", "Shop/_Access/Editor", "root", live), 409);
}

class CorpusGrants : public Served {
  void TestBody() override {
    const std::string samples = CorpusFolder() / "meshweaver-samples";
    ASSERT_EQ(Weft({"sync", samples, "--store", store_.location()}).code, 0);
    std::string tokens;
    for (const auto* user : {"Alice", "alice", "Robin", "stranger", "root"})
      tokens += fmt::format("{0},{0},{0}\n", user);
    folder_.Write({{"tokens.csv", tokens}, {"manifests/none.yaml", ""}});
    weft_ = std::make_unique<Operator>(std::vector<std::string>{
        "-f", folder_ / "manifests", "--store", store_.location(), "--token-file", folder_ / "tokens.csv"});
    const std::map<std::string, std::map<std::string, std::string>> table{
        {"", {{"ACME", ""}, {"FutuRe", ""}, {"Northwind", ""}}},
        {"stranger", {{"ACME", "gqw"}, {"FutuRe", "gqw"}, {"Northwind", ""}}},
        {"alice", {{"ACME", "gqw"}, {"FutuRe", "gqw"}, {"Northwind", ""}}},
        {"Alice", {{"ACME", "gqwc"}, {"FutuRe", "gqw"}, {"Northwind", "gqwc"}}},
        {"Robin", {{"ACME", "gqwcd"}, {"FutuRe", "gqwcd"}, {"Northwind", "gqwcd"}}},
    };
    for (const auto& [user, partitions] : table) {
      for (const auto& [partition, expected] : partitions)
        EXPECT_EQ(Abilities(user, partition), expected) << user << " in " << partition;
    }
  }

  // A letter for each of get, query, watch, create and delete that works.
  std::string Abilities(const std::string& user, const std::string& partition) {
    const std::string query = "q=path:" + partition;
    const std::string signed_in = user.empty() ? "" : "Authorization: Bearer " + user + "\r\n";
    RawClient watch(weft_->api_port(), "GET /api/v1/watch?" + query + " HTTP/1.1\r\n" + signed_in + "\r\n");
    std::string letters(Node("GET", partition, user) == 200, 'g');
    letters.append(weft_->Api("GET", "/api/v1/query?" + query, user).body.contains(partition), 'q');
    letters.append(watch.ReadThrough("event: synced").contains(partition), 'w');
    letters.append(Node("PUT", partition + "/By" + user + "/Note", user, "{}") == 201, 'c');
    return letters.append(Node("DELETE", partition + "/By" + user + "/Note", user) == 204, 'd');
  }
};

[[maybe_unused]] const bool kHasCorpus =
    RegisterWithCorpus<CorpusGrants>("CorpusGrants", "GiveEachUserTheirRole");

}  // namespace
}  // namespace weft::test::grants_test
