#include "sync/baseline.h"

#include <filesystem>

#include "sync/status.h"
#include "tests/sync/harness.h"

namespace weft::sync::baseline_test {
namespace {

using testing::ElementsAre;

TEST(BaselineTable, FirstRowThatAppliesDecides) {
  struct Row {
    PassFacts facts;
    Outcome outcome;
    bool advances;
    bool ready;
  };
  for (const Row& row : {Row{{true, 1, 1, 1}, Outcome::kFailed, false, false},
                         Row{{false, 1, 1, 1}, Outcome::kImportedWithContentErrors, true, false},
                         Row{{false, 1, 0, 0}, Outcome::kImportedWithContentErrors, true, false},
                         Row{{false, 0, 1, 1}, Outcome::kImportedWithBlockedCreates, true, true},
                         Row{{false, 0, 1, 0}, Outcome::kImportedWithBlockedCreates, true, true},
                         Row{{false, 0, 0, 1}, Outcome::kImported, true, true},
                         Row{{false, 0, 0, 0}, Outcome::kUnchanged, true, true}}) {
    SCOPED_TRACE(NameOf(row.outcome));
    EXPECT_EQ(DecideOutcome(row.facts), row.outcome);
    EXPECT_EQ(MayAdvanceBaseline(row.outcome), row.advances);
    EXPECT_EQ(IsReady(row.outcome), row.ready);
  }
}

class Baseline : public ImportTest {
 protected:
  SourceState Stored() { return Must(LoadState(*store_, source_.key)); }
  Strings TrueConditions() {
    Strings types;
    for (const auto& condition : StatusOf(Stored(), {}).conditions) {
      if (condition.status) types.push_back(condition.type);
    }
    return types;
  }
  void ExpectAdvance(const Files& files, Outcome outcome, const Strings& conditions) {
    EXPECT_EQ(source_.Sync(files).outcome, outcome);
    EXPECT_EQ(Stored().baseline, source_.repo.Git({"rev-parse", "HEAD"}));
    EXPECT_EQ(TrueConditions(), conditions);
  }
};
INSTANTIATE_TEST_SUITE_P(, Baseline, test::EachStore(), testing::PrintToStringParamName());

TEST_P(Baseline, AdvancesThroughEveryOutcomeButFailureAndBack) {
  ExpectAdvance({{"a.json", Page()}}, Outcome::kImported, {"Ready"});
  ExpectAdvance({{"logo.png", ""}}, Outcome::kUnchanged, {"Ready"});
  ExpectAdvance({{"b.json", Of("Q/T")}}, Outcome::kImportedWithBlockedCreates, {"Ready", "Blocked"});
  ExpectAdvance({{"c.json", "{"}}, Outcome::kImportedWithContentErrors, {"Blocked"});
  ExpectAdvance({{"d.json", Page()}}, Outcome::kImportedWithContentErrors, {"Blocked"});
  ExpectAdvance({{"c.json", Page()}}, Outcome::kImportedWithBlockedCreates, {"Ready", "Blocked"});
  ExpectAdvance({{"b.json", Page()}}, Outcome::kImported, {"Ready"});
}

TEST_P(Baseline, PreservedNodesAndHeldPrunesChangeNeitherColumn) {
  source_.Sync({{"a.json", Of("P/T")}, {"T.json", Type()}, {"b.json", Page()}});
  nodes_.Put("P/b", "Markdown", "edited");
  ExpectAdvance({{"T.json", std::nullopt}}, Outcome::kUnchanged, {"Ready", "LiveEdits", "PruneHeld"});
}

TEST_P(Baseline, IsHeldWithNothingCommittedWhicheverStoreCallFails) {
  source_.Sync({{"a.json", Page()}, {"gone.json", Page()}, {"stays.json", Page()}});
  nodes_.Put("Q/T", "NodeType");
  const std::string baseline = Stored().baseline;
  const Strings before = nodes_.Dump();
  source_.repo.Commit({{"a.json", Page("new")}, {"b.json", Of("Q/T")}, {"gone.json", std::nullopt}});
  for (const Call call : {Call::kBegin, Call::kGet, Call::kClaims, Call::kTypesExist, Call::kCountInstances,
                          Call::kInsert, Call::kUpdate, Call::kDelete, Call::kPutRecords, Call::kCommit}) {
    SCOPED_TRACE(static_cast<int>(call));
    faulty_.FailNext(call);
    const Report report = source_.Sync();
    ASSERT_EQ(report.outcome, Outcome::kFailed);
    EXPECT_EQ(report.error->reason, mesh::kStoreUnavailable);
    EXPECT_EQ(Stored().baseline, baseline);
    EXPECT_EQ(nodes_.Dump(), before);
    EXPECT_THAT(TrueConditions(), ElementsAre("Reconciling"));
  }
  ExpectAdvance({{"newer.json", Page()}}, Outcome::kImported, {"Ready"});
}

TEST_P(Baseline, MissingPathOrRepositoryFailsAndIsNoEmptySource) {
  source_.spec.path = "nodes";
  source_.spec.max_prune_percent = 100;
  const std::string baseline = source_.Sync({{"nodes/a.json", Page()}, {"other.txt", ""}}).state.baseline;
  EXPECT_EQ(source_.Sync({{"nodes/a.json", std::nullopt}}).error->reason, source::kPathNotFound);
  source_.spec.url += "/nowhere";
  EXPECT_EQ(source_.Sync().outcome, Outcome::kFailed);
  EXPECT_EQ(Stored().baseline, baseline);
  EXPECT_THAT(nodes_.Paths(), ElementsAre("P", "P/a"));
}

TEST_P(Baseline, UnreadableBlobFailsThePassAndIsNoInvalidFile) {
  source_.Sync({{"a.json", Page()}, {"b.json", Page("b")}});
  source_.repo.Commit({{"a.json", Page("lost")}, {"b.json", std::nullopt}});
  const std::string blob = source_.repo.Git({"rev-parse", "HEAD:a.json"});
  ASSERT_TRUE(
      std::filesystem::remove(source_.repo.path() / ".git/objects" / blob.substr(0, 2) / blob.substr(2)));
  const Report report = source_.Sync();
  EXPECT_EQ(report.outcome, Outcome::kFailed);
  EXPECT_THAT(Invalid(report), testing::IsEmpty());
  EXPECT_TRUE(nodes_.Find("P/b"));
}

TEST_P(Baseline, LastingFailureIsWrittenOnce) {
  source_.spec.path = "missing";
  source_.Sync({{"a.json", Page()}});
  EXPECT_EQ(faulty_.Calls(Call::kCommit), 1);
  source_.Sync();
  EXPECT_EQ(faulty_.Calls(Call::kCommit), 1);
}

}  // namespace
}  // namespace weft::sync::baseline_test
