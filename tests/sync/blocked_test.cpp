#include "sync/status.h"
#include "tests/sync/harness.h"

namespace weft::sync::blocked_test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class BlockedCreates : public ImportTest {
 protected:
  Source other_{*store_, "team/other", "Q"};
};
INSTANTIATE_TEST_SUITE_P(, BlockedCreates, test::EachStore(), testing::PrintToStringParamName());

TEST_P(BlockedCreates, RestLandsTheBaselineMovesOnAndTheTypeHeals) {
  Report report = source_.Sync({{"a.json", Of("Q/T")}, {"b.json", Of("q/t")}, {"page.json", Page()}});
  EXPECT_EQ(report.outcome, Outcome::kImportedWithBlockedCreates);
  EXPECT_THAT(Blocked(report), ElementsAre("P/a", "P/b"));
  EXPECT_THAT(report.stages, ElementsAre(3));
  EXPECT_EQ(report.type_probes, 1);
  EXPECT_EQ(faulty_.NodeWrites(), 2);

  report = source_.Sync({{"later.json", Page()}, {"a.json", Of("Q/T", "newest")}});
  EXPECT_EQ(report.state.baseline, source_.repo.Git({"rev-parse", "HEAD"}));
  EXPECT_THAT(Blocked(report), ElementsAre("P/a", "P/b"));
  EXPECT_THAT(report.newly_missing, IsEmpty());

  other_.Sync({{"T.json", Type()}});
  report = source_.Sync();
  EXPECT_EQ(report.outcome, Outcome::kImported);
  EXPECT_EQ(report.healed, 2);
  EXPECT_EQ(nodes_.At("P/a").node.name, "newest");
  EXPECT_THAT(report.state.missing, IsEmpty());
}

TEST_P(BlockedCreates, BlockingIsTransitiveAndSoIsHealing) {
  EXPECT_THAT(Blocked(source_.Sync({{"a.json", Of("P/b")}, {"b.json", Of("P/c")}, {"c.json", Of("Q/T")}})),
              ElementsAre("P/a", "P/b", "P/c"));
  nodes_.Put("Q/T", "NodeType");
  EXPECT_THAT(source_.Sync().stages, ElementsAre(1, 1, 1));
  EXPECT_THAT(nodes_.Paths(), ElementsAre("P", "P/a", "P/b", "P/c", "Q/T"));
}

TEST_P(BlockedCreates, InvalidTypeBlocksItsInstancesUntilItIsMended) {
  EXPECT_THAT(Blocked(source_.Sync({{"a.json", Of("P/T")}, {"T.json", "{"}})), ElementsAre("P/a"));
  EXPECT_EQ(source_.Sync({{"T.json", Type()}}).counts.created, 2);
}

TEST_P(BlockedCreates, RemovedFileIsNoLongerBlocked) {
  source_.Sync({{"a.json", Of("Q/T")}, {"b.json", Page()}});
  const Report report = source_.Sync({{"a.json", std::nullopt}});
  EXPECT_THAT(Blocked(report), IsEmpty());
  EXPECT_THAT(report.state.missing, IsEmpty());
}

TEST_P(BlockedCreates, SelfTypedNodeLands) {
  EXPECT_EQ(source_.Sync({{"T.json", Of("P/T")}, {"a.json", Of("P/T")}}).counts.created, 3);
}

TEST_P(BlockedCreates, CycleIsReportedAndFailsNothing) {
  const Report report = source_.Sync({{"a.json", Of("P/b")}, {"b.json", Of("P/a")}, {"c.json", Page()}});
  EXPECT_THAT(report.cycles, ElementsAre(ElementsAre(P("P/a"), P("P/b"))));
  EXPECT_THAT(Blocked(report), ElementsAre("P/a", "P/b"));
  EXPECT_TRUE(IsReady(report.outcome));
  EXPECT_TRUE(nodes_.Find("P/c"));
}

TEST_P(BlockedCreates, CycleThroughASourceFolderLands) {
  const Report report = source_.Sync({{"T.json", Type()}, {"T/Source/a.json", Of("P/T")}});
  EXPECT_EQ(report.cycles.size(), 1);
  EXPECT_EQ(report.counts.created, 3);
}

TEST_P(BlockedCreates, StoredNodeThatNamesAMissingTypeIsUpdatedWithAWarning) {
  source_.Sync({{"a.json", Page()}});
  const Report report = source_.Sync({{"a.json", Of("Q/T")}});
  EXPECT_EQ(report.outcome, Outcome::kImported);
  EXPECT_EQ(nodes_.At("P/a").node.type, P("Q/T"));
  EXPECT_THAT(report.AllWarnings(), ElementsAre(HasSubstr("Q/T does not exist")));
}

TEST_P(BlockedCreates, RootStaysASpaceUntilItsTypeComes) {
  EXPECT_THAT(Blocked(source_.Sync({{"index.json", Of("Q/T", "one")}, {"a.json", Page()}})),
              ElementsAre("P"));
  EXPECT_THAT(Blocked(source_.Sync({{"index.json", Of("Q/T", "two")}})), ElementsAre("P"));
  EXPECT_THAT(nodes_.Dump(), Contains("P|Space|two||index.json"));
  other_.Sync({{"T.json", Type()}});
  EXPECT_THAT(Blocked(source_.Sync()), IsEmpty());
  EXPECT_EQ(nodes_.At("P").node.type, P("Q/T"));
}

TEST_P(BlockedCreates, WrongPrefixIsPointedOut) {
  for (const std::string type_file : {"Shop/Item.json", "Item.json"}) {
    Source source(*store_, "team/" + std::to_string(type_file.size()),
                  "Wrong" + std::to_string(type_file.size()));
    const Report report = source.Sync({{type_file, Type()}, {"hat.json", Of("Shop/Item")}});
    EXPECT_THAT(report.AllWarnings(), ElementsAre(HasSubstr("under another prefix, as Wrong")));
    EXPECT_THAT(ReadyCondition(StatusOf(report.state, {}))->message,
                HasSubstr("check its partition and path"));
  }
  EXPECT_THAT(source_.Sync({{"Other.json", Type()}, {"hat.json", Of("Shop/Item")}}).AllWarnings(), IsEmpty());
}

TEST_P(BlockedCreates, FailedProbeIsAFailureAndNeverAbsence) {
  other_.Sync({{"T.json", Type()}});
  faulty_.FailNext(Call::kTypesExist);
  const Report report = source_.Sync({{"a.json", Of("Q/T")}});
  EXPECT_EQ(report.outcome, Outcome::kFailed);
  EXPECT_THAT(Blocked(report), IsEmpty());
  EXPECT_FALSE(nodes_.Find("P"));
  EXPECT_EQ(source_.Sync().outcome, Outcome::kImported);
}

}  // namespace
}  // namespace weft::sync::blocked_test
