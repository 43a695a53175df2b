#include "sync/prune.h"

#include <filesystem>

#include "sync/removal.h"
#include "tests/sync/harness.h"

namespace weft::sync::prune_test {
namespace {

using resource::SyncMode;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

const std::string kGrant =
    R"({"nodeType":"AccessAssignment","content":{"accessObject":"reader","roles":[{"role":"Viewer"}]}})";
const std::string kPrivate = R"({"nodeType":"PartitionAccessPolicy","content":{"breaksInheritance":true}})";

TEST(MassPrune, IsAllOrMoreThanTenAndMoreThanTheShare) {
  EXPECT_TRUE(IsMassPrune(2, 2, 25));
  EXPECT_FALSE(IsMassPrune(10, 11, 25));
  EXPECT_TRUE(IsMassPrune(11, 43, 25));
  EXPECT_FALSE(IsMassPrune(11, 44, 25));
  EXPECT_TRUE(IsMassPrune(11, 10'000, 0));
  EXPECT_FALSE(IsMassPrune(50, 50, 100));
  EXPECT_FALSE(IsMassPrune(0, 0, 25));
}

class Prune : public ImportTest {
 protected:
  // Imports one file and deletes it again, beside nodes made through the API.
  Strings LeftBy(SyncMode mode) {
    source_.spec.sync_mode = mode;
    source_.spec.ignore = {"drafts/"};
    source_.Sync({{"keep.json", Page()}, {"gone.json", Page()}, {"_Access/gone.json", kGrant}});
    for (const char* path : {"P/live", "P/keep/_Comment/live", "P/drafts/live", "Elsewhere"})
      nodes_.Put(path, "Markdown");
    source_.Sync({{"gone.json", std::nullopt}, {"_Access/gone.json", std::nullopt}});
    return nodes_.Paths();
  }
};
INSTANTIATE_TEST_SUITE_P(, Prune, test::EachStore(), testing::PrintToStringParamName());

TEST_P(Prune, AdditiveDeletesOnlyWhatItImported) {
  EXPECT_THAT(LeftBy(SyncMode::kAdditive),
              ElementsAre("Elsewhere", "P", "P/drafts/live", "P/keep", "P/keep/_Comment/live", "P/live"));
}

TEST_P(Prune, FullReplaceSparesOnlySatellitesAndIgnoredPaths) {
  EXPECT_THAT(LeftBy(SyncMode::kFullReplace),
              ElementsAre("Elsewhere", "P", "P/drafts/live", "P/keep", "P/keep/_Comment/live"));
}

TEST_P(Prune, UpsertOnlyDeletesNothingUntilTheModeChanges) {
  EXPECT_THAT(LeftBy(SyncMode::kUpsertOnly), SizeIs(8));
  source_.spec.sync_mode = SyncMode::kAdditive;
  EXPECT_EQ(source_.Sync().counts.pruned, 2);
}

TEST_P(Prune, GoesNodeByNodeWithInstancesBeforeTheirTypes) {
  source_.Sync({{"A.json", Type()}, {"A/child.json", Page()}, {"z.json", Of("P/A")}});
  source_.Sync({{"A.json", std::nullopt}, {"z.json", std::nullopt}});
  EXPECT_THAT(nodes_.LastChanges(), ElementsAre("deleted P/z", "deleted P/A"));
  EXPECT_TRUE(nodes_.Find("P/A/child"));
}

TEST_P(Prune, NodeOfAnInvalidFileStaysUntilTheFileGoes) {
  source_.Sync({{"a.json", Page("a")}, {"b.json", Page("b")}, {"c.json", Page()}, {"d.json", Page()}});
  const Report report = source_.Sync({{"a.json", "{"}, {"b.json", R"({"nodeTyp": "Markdown"})"}});
  EXPECT_THAT(Invalid(report), ElementsAre("a.json Syntax", "b.json NoLongerANode"));
  EXPECT_EQ(nodes_.At("P/a").node.name + nodes_.At("P/b").node.name, "ab");
  EXPECT_THAT(Invalid(source_.Sync({{"a.json", std::nullopt}, {"b.json", std::nullopt}})), IsEmpty());
  EXPECT_THAT(nodes_.Paths(), ElementsAre("P", "P/c", "P/d"));
}

TEST_P(Prune, NodeBehindALinkStaysUntilTheLinkGoes) {
  source_.Sync({{"a.json", Page()}, {"folder/b.json", Page()}, {"c.json", Page()}});
  for (const char* name : {"a.json", "folder"}) {
    std::filesystem::remove_all(source_.repo / name);
    std::filesystem::create_symlink("c.json", source_.repo / name);
  }
  source_.repo.Commit();
  const Report report = source_.Sync();
  EXPECT_THAT(Held(report), ElementsAre("P/a", "P/folder/b"));
  EXPECT_THAT(report.AllWarnings(), Contains(HasSubstr("folder is a symbolic link")));
  EXPECT_THAT(Held(source_.Sync({{"folder", std::nullopt}})), ElementsAre("P/a"));
  EXPECT_THAT(nodes_.Paths(), ElementsAre("P", "P/a", "P/c"));
}

TEST_P(Prune, NodeBehindASubmoduleStays) {
  const std::string commit = source_.Sync({{"lib/a.json", Page()}, {"c.json", Page()}}).revision;
  source_.repo.Git({"rm", "-rq", "lib"});
  source_.repo.Git({"update-index", "--add", "--cacheinfo", "160000," + commit + ",lib"});
  source_.repo.Git({"commit", "-qm", "submodule"});
  EXPECT_THAT(Held(source_.Sync()), ElementsAre("P/lib/a"));
}

TEST_P(Prune, RootStaysWhileNodesAreUnderIt) {
  source_.spec.partition = "";
  source_.Sync({{"A/x.json", Page()}, {"B/x.json", Page()}});
  nodes_.Put("A/live", "Markdown");
  source_.Sync({{"A/x.json", std::nullopt}});
  EXPECT_THAT(nodes_.Paths(), ElementsAre("A", "A/live", "B", "B/x"));
  nodes_.Delete("A/live");
  EXPECT_EQ(source_.Sync().state.Nodes(), 2);
  EXPECT_THAT(nodes_.Paths(), ElementsAre("B", "B/x"));
}

TEST_P(Prune, TypeIsHeldUntilItsInstancesOutsideHomesHaveGone) {
  source_.Sync({{"Meta.json", Type()}, {"T.json", Of("P/Meta")}, {"page.json", Page()}});
  nodes_.Put("Q/instance", "P/T");
  nodes_.Put("~user/instance", "P/T");
  EXPECT_THAT(Held(source_.Sync({{"T.json", std::nullopt}, {"Meta.json", std::nullopt}})),
              ElementsAre("P/Meta", "P/T"));
  nodes_.Delete("Q/instance");
  EXPECT_THAT(Held(source_.Sync()), IsEmpty());
  EXPECT_THAT(nodes_.Paths(), ElementsAre("P", "P/page", "~user/instance"));
}

TEST_P(Prune, TypeFollowsWhatTheSamePassDoesToItsInstances) {
  source_.Sync({{"Old.json", Type()}, {"Used.json", Type()}, {"a.json", Of("P/Old")}});
  const Report report = source_.Sync({{"Old.json", std::nullopt},
                                      {"Used.json", std::nullopt},
                                      {"a.json", Page()},
                                      {"b.json", Of("P/Used")}});
  EXPECT_THAT(Held(report), ElementsAre("P/Used"));
  EXPECT_THAT(nodes_.Paths(), ElementsAre("P", "P/a", "P/b", "P/Used"));
}

TEST_P(Prune, TenNodesGoAndElevenAreHeldUntilConfirmed) {
  source_.Sync(Many("ten", 10, Page()) + Many("eleven", 11, Page()) + Many("rest", 2, Page()));
  EXPECT_EQ(source_.Sync(Many("ten", 10, std::nullopt)).counts.pruned, 10);
  Report report = source_.Sync(Many("eleven", 11, std::nullopt));
  const std::string digest = report.state.held_digest;
  EXPECT_THAT(Held(report), SizeIs(11));
  EXPECT_THAT(report.items.Of(OpenItem::Kind::kPruneHeld).front().message,
              HasSubstr("--confirm-prune " + digest));

  // They stay held when the source grows, and under another digest.
  source_.confirm_prune = "p0123456789a";
  EXPECT_EQ(source_.Sync(Many("more", 60, Page())).state.held_digest, digest);
  source_.confirm_prune = digest;
  report = source_.Sync();
  EXPECT_EQ(report.counts.pruned, 11);
  EXPECT_THAT(Held(report), IsEmpty());
}

TEST_P(Prune, ConfirmationCoversOnlyTheSetThatWasShown) {
  source_.Sync(Many("a", 12, Page()) + Many("rest", 2, Page()));
  source_.confirm_prune = source_.Sync(Many("a", 12, std::nullopt)).state.held_digest;
  EXPECT_THAT(Held(source_.Sync({{"rest/n0.json", std::nullopt}})), SizeIs(13));
  EXPECT_EQ(source_.Sync({{"rest/n0.json", Page()}}).counts.pruned, 12);
  source_.Sync(Many("a", 12, Page()));
  EXPECT_THAT(Held(source_.Sync(Many("a", 12, std::nullopt))), SizeIs(12));
}

TEST_P(Prune, HeldNodesAreReleasedWhenTheirFilesReturn) {
  source_.Sync(Many("a", 12, Page()) + Many("rest", 2, Page()));
  source_.Sync(Many("a", 12, std::nullopt));
  EXPECT_THAT(Held(source_.Sync(Many("a", 9, Page()))), SizeIs(3));
  const Report report = source_.Sync(Many("a", 12, Page()));
  EXPECT_THAT(Held(report), IsEmpty());
  EXPECT_EQ(report.counts.Changed(), 0);
}

TEST_P(Prune, EmptyingASmallSourceIsHeldUnlessTheChecksAreOff) {
  source_.Sync({{"a.json", Page()}, {"x.txt", ""}});
  EXPECT_THAT(Held(source_.Sync({{"a.json", std::nullopt}})), ElementsAre("P", "P/a"));
  source_.spec.max_prune_percent = 100;
  EXPECT_EQ(source_.Sync().counts.pruned, 2);
}

TEST_P(Prune, RemovedGrantIsNeverHeldAndARemovedRestrictionStaysWithItsNodes) {
  const std::string mixed =
      R"({"nodeType":"AccessAssignment","content":{"accessObject":"guest","roles":[{"role":"Viewer"},{"role":"Editor","denied":true}]}})";
  Files secret = Many("Secret", 12, Page()) + Files{{"Secret/_Policy.json", kPrivate},
                                                    {"Secret/_Access/grant.json", kGrant},
                                                    {"Secret/_Access/mixed.json", mixed}};
  source_.Sync(secret + Files{{"page.json", Page()}});
  for (auto& [name, text] : secret) text.reset();
  const Report report = source_.Sync(secret);
  EXPECT_FALSE(nodes_.Find("P/Secret/_Access/grant"));
  EXPECT_THAT(Held(report), Contains("P/Secret/_Policy"));
  EXPECT_THAT(nodes_.At("P/Secret/_Access/mixed").node.content,
              testing::AllOf(HasSubstr("Editor"), Not(HasSubstr("Viewer"))));
  source_.confirm_prune = report.state.held_digest;
  source_.Sync();
  EXPECT_THAT(nodes_.Paths(), ElementsAre("P", "P/page"));
}

TEST_P(Prune, RestrictionStaysForEditedAndLiveNodesOfADroppedFolder) {
  source_.Sync({{"A/_Policy.json", kPrivate},
                {"A/x.json", Page()},
                {"B/_Policy.json", kPrivate},
                {"B/x.json", Page()},
                {"page.json", Page()}});
  nodes_.Put("P/A/x", "Markdown", "edited");
  nodes_.Put("P/B/live", "Markdown");
  source_.Sync({{"A/x.json", std::nullopt}});
  EXPECT_THAT(
      Held(source_.Sync(
          {{"A/_Policy.json", std::nullopt}, {"B/_Policy.json", std::nullopt}, {"B/x.json", std::nullopt}})),
      ElementsAre("P/A/_Policy", "P/B/_Policy"));
  nodes_.Delete("P/A/x");
  nodes_.Delete("P/B/live");
  source_.Sync();
  EXPECT_THAT(nodes_.Paths(), ElementsAre("P", "P/page"));
}

TEST_P(Prune, RestrictionGoesWhenTheSourceKeepsItsFolder) {
  source_.Sync({{"A/_Policy.json", kPrivate}, {"A/x.json", Page()}});
  nodes_.Put("P/A/live", "Markdown");
  EXPECT_EQ(source_.Sync({{"A/_Policy.json", std::nullopt}}).counts.pruned, 1);
}

TEST_P(Prune, DeletingASourceSparesClaimsEditsAndUsedTypes) {
  source_.Sync(Many("a", 12, Page()) +
               Files{{"claimed.json", Page()}, {"edited.json", Page()}, {"T.json", Type()}});
  nodes_.Claim("P/claimed", mesh::SyncBehavior::kExcludeThisOnly);
  nodes_.Put("P/edited", "Markdown", "edited");
  nodes_.Put("Q/instance", "P/T");
  EXPECT_EQ(Must(PruneEverything(*store_, source_.MakeRequest())).counts.pruned, 12);
  EXPECT_THAT(nodes_.Paths(), ElementsAre("P", "P/claimed", "P/edited", "P/T", "Q/instance"));
}

}  // namespace
}  // namespace weft::sync::prune_test
