#include "sync/explain.h"
#include "sync/removal.h"
#include "tests/sync/harness.h"

namespace weft::sync::live_test {
namespace {

using enum mesh::SyncBehavior;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class LiveEdit : public ImportTest {
 protected:
  void SetUp() override {
    source_.Sync({{"a.json", Page("git")}, {"a/b.json", Page("git")}, {"c.json", Page()}});
  }
  std::string NameAt(std::string_view path) { return nodes_.At(path).node.name; }
};
INSTANTIATE_TEST_SUITE_P(, LiveEdit, test::EachStore(), testing::PrintToStringParamName());

TEST_P(LiveEdit, IsPreservedUntilItsFileSaysTheSame) {
  nodes_.Put("P/a", "Markdown", "live");
  EXPECT_THAT(Preserved(source_.Sync()), ElementsAre("P/a"));
  EXPECT_THAT(Preserved(source_.Sync({{"a.json", Page("git 2")}})), ElementsAre("P/a"));
  EXPECT_THAT(Preserved(source_.Sync({{"a.json", std::nullopt}})), ElementsAre("P/a"));
  EXPECT_EQ(NameAt("P/a"), "live");
  EXPECT_THAT(Preserved(source_.Sync({{"a.json", Page("live")}})), IsEmpty());
  source_.Sync({{"a.json", Page("git 3")}});
  EXPECT_EQ(NameAt("P/a"), "git 3");
}

TEST_P(LiveEdit, DeletedBetweenTwoPassesBringsBackTheSourcesVersion) {
  nodes_.Put("P/a", "Markdown", "live");
  nodes_.Delete("P/a");
  EXPECT_EQ(source_.Sync().state.Nodes(), 4);
  EXPECT_EQ(NameAt("P/a"), "git");
}

TEST_P(LiveEdit, LosesUnderOverwrite) {
  source_.spec.live_edits = resource::LiveEdits::kOverwrite;
  source_.Sync();
  nodes_.Put("P/a", "Markdown", "live");
  nodes_.Put("P/c", "Markdown", "live");
  EXPECT_THAT(Preserved(source_.Sync({{"c.json", std::nullopt}})), IsEmpty());
  EXPECT_EQ(NameAt("P/a"), "git");
  EXPECT_FALSE(nodes_.Find("P/c"));
}

TEST_P(LiveEdit, NodeMadeThroughTheApiIsNotOverwrittenByALaterFile) {
  nodes_.Put("P/new", "Markdown", "live");
  EXPECT_THAT(Preserved(source_.Sync({{"new.json", Page("git")}})), ElementsAre("P/new"));
  EXPECT_EQ(source_.Sync({{"new.json", Page("live")}}).state.Nodes(), 5);
  EXPECT_EQ(nodes_.At("P/new").origin->file, "new.json");
}

TEST_P(LiveEdit, ThatRacesWithAPassIsKeptAndReported) {
  faulty_.BeforeNext(Call::kBegin, [&] {
    nodes_.Put("P/a", "Markdown", "live");
    nodes_.Put("P/c", "Markdown", "live");
  });
  source_.Sync({{"a.json", Page("git 2")}});
  EXPECT_EQ(NameAt("P/a"), "live");
  EXPECT_THAT(Preserved(source_.Sync()), ElementsAre("P/a", "P/c"));
}

TEST_P(LiveEdit, ClaimOnOneNodeLeavesItsChildrenInSync) {
  source_.spec.live_edits = resource::LiveEdits::kOverwrite;
  nodes_.Claim("P/a", kExcludeThisOnly);
  const Report report = source_.Sync({{"a.json", Page("new")}, {"a/b.json", Page("new")}});
  EXPECT_EQ(NameAt("P/a") + NameAt("P/a/b"), "gitnew");
  EXPECT_THAT(Listed(report, OpenItem::Kind::kClaimed), ElementsAre("P/a"));
  EXPECT_THAT(Preserved(report), IsEmpty());
}

TEST_P(LiveEdit, ClaimedSubtreeIsNeverCreatedWrittenOrPrunedUntilLifted) {
  source_.spec.sync_mode = resource::SyncMode::kFullReplace;
  nodes_.Claim("P/a", kExcludeThisAndChildren);
  nodes_.Put("P/a/live", "Markdown");
  const Files commit{{"a.json", Page("new")}, {"a/b.json", std::nullopt}, {"a/new.json", Page()}};
  EXPECT_EQ(source_.Sync(commit).counts.Changed(), 0);
  nodes_.Claim("P/a", kInclude);
  const Report report = source_.Sync();
  EXPECT_THAT(Listed(report, OpenItem::Kind::kClaimed), IsEmpty());
  EXPECT_THAT(nodes_.Paths(), ElementsAre("P", "P/a", "P/a/new", "P/c"));
  EXPECT_EQ(NameAt("P/a"), "new");
}

TEST_P(LiveEdit, NoClaimCoversAnImportedAccessRule) {
  nodes_.Claim("P", kExcludeThisAndChildren);
  const std::string grant =
      R"({"nodeType":"AccessAssignment","content":{"accessObject":"x","roles":[{"role":"Viewer"}]}})";
  EXPECT_EQ(source_.Sync({{"_Access/x.json", grant}, {"d.json", Page()}}).counts.created, 1);
  EXPECT_EQ(source_.Sync({{"_Access/x.json", std::nullopt}, {"c.json", std::nullopt}}).counts.pruned, 1);
  EXPECT_FALSE(nodes_.Find("P/_Access/x"));
}

TEST_P(LiveEdit, ExplainGivesEachVerdict) {
  source_.spec.ignore = {"drafts/"};
  source_.Sync({{"T.json", Type()}, {"i.json", Of("P/T")}, {"blocked.json", Of("Q/T")}, {"bad.json", "{"}});
  nodes_.Put("P/a", "Markdown", "live");
  nodes_.Claim("P/c", kExcludeThisOnly);
  const std::string revision = source_.Sync({{"T.json", std::nullopt}}).revision;
  const auto explain = [&](std::string_view path) { return Must(Explain(*Must(store_->Read()), P(path))); };
  for (const auto& [path, verdict] : std::map<std::string, std::string>{{"p/A/B", "in sync"},
                                                                        {"P/blocked", "blocked"},
                                                                        {"P/bad", "invalid"},
                                                                        {"P/drafts/x", "ignored"},
                                                                        {"P/a", "preserved"},
                                                                        {"P/c", "claimed"},
                                                                        {"P/T", "prune held"},
                                                                        {"P/none", "unknown"},
                                                                        {"Nowhere/x", "unknown"}}) {
    EXPECT_EQ(NameOf(explain(path).verdict), verdict) << path;
  }
  const Explanation blocked = explain("P/blocked");
  EXPECT_EQ(blocked.source->str() + " " + blocked.file + " " + blocked.revision,
            "team/main blocked.json " + revision);
  EXPECT_THAT(blocked.advice, HasSubstr("Q/T"));
}

class Ownership : public LiveEdit {};
INSTANTIATE_TEST_SUITE_P(, Ownership, test::EachStore(), testing::PrintToStringParamName());

TEST_P(Ownership, OwnedPartitionIsRefusedOnceAndTheRestLands) {
  nodes_.Put("Api", "Space");
  Source rival(*store_, "team/rival");
  const Report report = rival.Sync({{"p/a.json", Page("rival")},
                                    {"p/z.json", Page()},
                                    {"Api/x.json", Page()},
                                    {"~user/x.json", Page()},
                                    {"R/x.json", Page()}});
  EXPECT_THAT(Invalid(report), ElementsAre("Api PartitionOwned", "p PartitionOwned", "~user PartitionOwned"));
  EXPECT_THAT(nodes_.Paths(), ElementsAre("Api", "P", "P/a", "P/a/b", "P/c", "R", "R/x"));
  EXPECT_EQ(NameAt("P/a"), "git");
  EXPECT_THAT(Invalid(rival.Sync({{"Api/x.json", std::nullopt}, {"~user/x.json", std::nullopt}})),
              ElementsAre("p PartitionOwned"));
}

TEST_P(Ownership, SourceOfTheSameNamespaceTakesOverFromADeletedOne) {
  Source heir(*store_, "team/heir", "P");
  Source stranger(*store_, "other/stranger", "P");
  heir.Sync({{"a.json", Page("git")}, {"a/b.json", Page("git")}});
  ASSERT_TRUE(Must(Forget(*store_, source_.key, std::nullopt, {})));
  EXPECT_THAT(Invalid(stranger.Sync({{"a.json", Page()}})), ElementsAre(". PartitionOwned"));

  const Report report = heir.Sync();
  EXPECT_THAT(Invalid(report), IsEmpty());
  EXPECT_EQ(report.counts.pruned, 1);
  EXPECT_EQ(report.state.Nodes(), 3);
  EXPECT_EQ(nodes_.At("P/a").version, 1);
  EXPECT_EQ(nodes_.At("P/a").origin->owner, heir.key);
}

TEST_P(Ownership, PartitionThatMovesBetweenSourcesTakesItsHeldPrunesAlong) {
  Source heir(*store_, "team/heir");
  heir.Sync({{"H/x.json", Page()}});
  EXPECT_EQ(
      Held(source_.Sync({{"a.json", std::nullopt}, {"a/b.json", std::nullopt}, {"c.json", std::nullopt}}))
          .size(),
      4);
  EXPECT_THAT(Invalid(heir.Sync({{"P/a.json", Page("heir")}})), IsEmpty());
  const Report report = source_.Sync();
  EXPECT_THAT(Held(report), IsEmpty());
  EXPECT_EQ(report.state.Nodes(), 0);
  EXPECT_THAT(nodes_.Paths(), ElementsAre("H", "H/x", "P", "P/a"));
}

TEST_P(Ownership, TwoSourcesThatRaceForAVacantPartitionDoNotBothGetIt) {
  Source slow(faulty_, "team/slow", "New");
  Source quick(*store_, "team/quick", "New");
  faulty_.BeforeNext(Call::kBegin, [&] { quick.Sync({{"x.json", Page("quick")}}); });
  EXPECT_THAT(Invalid(slow.Sync({{"x.json", Page("slow")}})), ElementsAre(". PartitionOwned"));
  EXPECT_EQ(NameAt("New/x"), "quick");
}

TEST_P(Ownership, SourceThatAnotherManagerRunsIsNotForgotten) {
  EXPECT_FALSE(Must(Forget(*store_, source_.key, "directory", {})));
  EXPECT_TRUE(Must(Forget(*store_, source_.key, "", {})));
  EXPECT_EQ(nodes_.Paths().size(), 4);
}

}  // namespace
}  // namespace weft::sync::live_test
