#include <filesystem>

#include "sync/history.h"
#include "sync/pass.h"
#include "tests/sync/harness.h"

namespace weft::sync::import_test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

class Import : public ImportTest {
 protected:
  std::vector<HistoryRecord> History() { return Must(LoadHistory(*Must(store_->Read()), source_.key)); }
};
INSTANTIATE_TEST_SUITE_P(, Import, test::EachStore(), testing::PrintToStringParamName());

TEST_P(Import, InstancesThatSortAheadOfTheirTypeLandInOnePassWithoutAProbe) {
  const Report report =
      source_.Sync({{"A.json", Of("P/Z")}, {"Z.json", Type()}, {"Z/Source/z.cs", "class Z {}"}});
  EXPECT_EQ(report.outcome, Outcome::kImported);
  EXPECT_THAT(report.stages, ElementsAre(1, 1, 1));
  EXPECT_EQ(report.counts.created, 4);
  EXPECT_EQ(report.type_probes, 0);
  EXPECT_EQ(faulty_.Calls(Call::kCommit), 1);
  EXPECT_THAT(nodes_.LastChanges(),
              ElementsAre("created P", "created P/Z/Source/z", "created P/Z", "created P/A"));
}

TEST_P(Import, RootTypedByItsOwnChildIsRetypedAfterTheStages) {
  const Report report = source_.Sync({{"index.json", Of("P/Store", "Shop")}, {"Store.json", Type()}});
  EXPECT_EQ(report.outcome, Outcome::kImported);
  EXPECT_EQ(report.counts.created, 2);
  EXPECT_EQ(report.counts.updated, 0);
  EXPECT_EQ(nodes_.At("P").node.type, P("P/Store"));
  EXPECT_THAT(nodes_.LastChanges(), ElementsAre("created P", "created P/Store", "updated P"));
}

TEST_P(Import, RootComesAndGoesWithItsFile) {
  source_.Sync({{"a.json", Page()}});
  EXPECT_EQ(nodes_.At("P").node.type, P("Space"));
  source_.Sync({{"index.md", "---\nName: Home\n---\n"}});
  EXPECT_EQ(nodes_.At("P").node.name, "Home");
  source_.Sync({{"index.md", std::nullopt}});
  EXPECT_THAT(nodes_.Dump(), Contains("P|Space|P||"));
}

TEST_P(Import, WithoutAPartitionEachTopFolderIsOne) {
  source_.spec.partition = "";
  const Report report =
      source_.Sync({{"A/x.json", Page()}, {"B.json", Page()}, {"index.md", "top"}, {"c.json", "{"}});
  EXPECT_THAT(nodes_.Paths(), ElementsAre("A", "A/x", "B"));
  EXPECT_THAT(Invalid(report), ElementsAre("c.json Syntax"));
  EXPECT_THAT(report.state.census.skipped, ElementsAre(Pair("topLevelIndex", 1)));
  EXPECT_THAT(Invalid(source_.Sync({{"c.json", Page()}})), IsEmpty());
  EXPECT_TRUE(nodes_.Find("c"));
}

TEST_P(Import, PassWithNothingToDoReadsNoNodeAndWritesNothing) {
  source_.Sync({{"a.json", Page()}, {"b.json", Of("Else/Where")}, {"c.json", "{"}, {"d.json", Page()}});
  nodes_.Put("P/d", "Markdown", "edited");
  source_.Sync();
  ASSERT_GT(faulty_.Calls(Call::kBegin), 0);
  faulty_.ResetCounts();
  // With its objects gone, the repository can give no file at all.
  const auto head = source_.Head();
  std::filesystem::remove_all(source_.repo.path() / ".git/objects");
  const Report report = Must(RunPass(faulty_, *head, source_.MakeRequest()));
  EXPECT_EQ(faulty_.Calls(Call::kBegin) + faulty_.Calls(Call::kGet) + faulty_.Calls(Call::kScan), 0);
  EXPECT_THAT(Blocked(report), ElementsAre("P/b"));
  EXPECT_THAT(Invalid(report), ElementsAre("c.json Syntax"));
  EXPECT_THAT(Preserved(report), ElementsAre("P/d"));
}

TEST_P(Import, WorkFollowsTheChange) {
  source_.Sync(Many("a", 40, Page()) + Many("blocked", 40, Of("Else/Where")));
  faulty_.ResetCounts();
  const Report report = source_.Sync({{"a/n7.json", Page("new")}});
  EXPECT_EQ(report.counts.updated, 1);
  EXPECT_EQ(faulty_.Items(Call::kGet), 1);
  EXPECT_EQ(faulty_.Items(Call::kScan), 0);
  EXPECT_EQ(faulty_.NodeWrites(), 1);
  EXPECT_EQ(nodes_.At("P/a/n7").version, 2);
  EXPECT_EQ(nodes_.At("P/a/n8").version, 1);
}

TEST_P(Import, ReformattedFileDoesNotRaiseTheVersion) {
  source_.Sync({{"a.json", R"({"nodeType":"Markdown","content":{"x":1,"y":2}})"}});
  const auto head = nodes_.Head();
  const Report report =
      source_.Sync({{"a.json", R"({ "content": {"y": 2, "x": 1}, "nodeType": "Markdown" })"}});
  EXPECT_EQ(report.outcome, Outcome::kUnchanged);
  EXPECT_EQ(report.counts.unchanged, 1);
  EXPECT_EQ(nodes_.At("P/a").version, 1);
  EXPECT_EQ(nodes_.Head(), head);
}

TEST_P(Import, DirectoryRewritesOnlyWhatChanged) {
  source_.spec = {.directory = source_.repo.path(), .partition = "P"};
  source_.repo.Write(Many("a", 5, Page()));
  source_.Sync();
  faulty_.ResetCounts();
  EXPECT_EQ(source_.Sync().outcome, Outcome::kUnchanged);
  EXPECT_EQ(faulty_.Calls(Call::kBegin), 0);
  source_.repo.Write({{"a/n0.json", Page("new")}, {"a/n1.json", std::nullopt}});
  const Report report = source_.Sync();
  EXPECT_EQ(report.counts.updated, 1);
  EXPECT_EQ(report.counts.pruned, 1);
  EXPECT_EQ(report.counts.unchanged, 4);
  EXPECT_EQ(faulty_.NodeWrites(), 2);
  EXPECT_EQ(report.state.Nodes(), 5);
}

TEST_P(Import, ChangedSpecOrBuiltinTypesCompareEverything) {
  source_.Sync({{"a.json", Of("Plugin")}, {"drafts/b.json", Page()}, {"c.json", Page()}});
  source_.spec.ignore = {"drafts/"};
  EXPECT_EQ(source_.Sync().counts.pruned, 1);
  source_.builtin = mesh::BuiltinTypes(std::array{P("Plugin")});
  EXPECT_THAT(Blocked(source_.Sync()), IsEmpty());
  EXPECT_THAT(nodes_.Paths(), ElementsAre("P", "P/a", "P/c"));
}

TEST_P(Import, SecondFileForAPathIsInvalidUntilTheFirstGoes) {
  source_.Sync({{"Foo/index.md", "folder"}});
  const Report report = source_.Sync({{"Foo.json", Page("file")}, {"foo.yaml", "not: a node"}});
  EXPECT_THAT(Invalid(report), ElementsAre("Foo/index.md DuplicatePath"));
  EXPECT_THAT(report.items.Find(OpenItem::Kind::kInvalid, P("P/Foo"))->message, HasSubstr("Foo.json"));
  EXPECT_EQ(nodes_.At("P/Foo").node.name, "file");
  EXPECT_THAT(Invalid(source_.Sync({{"Foo.json", std::nullopt}})), IsEmpty());
  EXPECT_EQ(nodes_.At("P/Foo").origin->file, "Foo/index.md");
}

TEST_P(Import, FileWithABadNameIsInvalidUntilItGoes) {
  EXPECT_THAT(Invalid(source_.Sync({{"a\x01.json", Page()}, {"b\xff.json", Page()}, {"ok.json", Page()}})),
              testing::UnorderedElementsAre("a\\x01.json BadPath", "b\\xff.json BadPath"));
  EXPECT_THAT(Invalid(source_.Sync({{"b\xff.json", std::nullopt}})), ElementsAre("a\\x01.json BadPath"));
}

TEST_P(Import, InvalidFileIsNewOnlyOnce) {
  EXPECT_EQ(source_.Sync({{"a.json", "{"}, {"b.json", Page()}}).newly_invalid.size(), 1);
  EXPECT_THAT(source_.Sync({{"a.json", "{{"}}).newly_invalid, IsEmpty());
}

TEST_P(Import, NothingIsCreatedUnderAnInvalidAccessRule) {
  source_.Sync({{"Secret/old.json", Page()}});
  const Report report = source_.Sync({{"Secret/_Policy.json", "{"},
                                      {"Secret/new.json", Page()},
                                      {"Secret/old.json", Page("edited")},
                                      {"open.json", Page()}});
  EXPECT_THAT(report.AllWarnings(), Contains(HasSubstr("1 node not created")));
  source_.Sync({{"Secret/later.json", Page()}});
  EXPECT_THAT(nodes_.Paths(), ElementsAre("P", "P/open", "P/Secret/old"));
  EXPECT_EQ(nodes_.At("P/Secret/old").node.name, "edited");
  EXPECT_EQ(
      source_
          .Sync({{"Secret/_Policy.json", R"({"nodeType":"PartitionAccessPolicy","content":{"read":false}})"}})
          .counts.created,
      3);
}

TEST_P(Import, SkippedFilesAndUnknownFieldsAreCounted) {
  const std::string odd = R"({"nodeType":"Markdown","colour":1,"isPersistent":true})";
  Report report = source_.Sync({{"a.json", odd},
                                {"b.json", odd},
                                {"package.json", "{}"},
                                {"x.png", ""},
                                {"content/c.md", ""},
                                {"README.md", ""}});
  EXPECT_THAT(report.state.census.skipped,
              ElementsAre(Pair("extension", 1), Pair("ignored", 2), Pair("notANode", 1)));
  EXPECT_THAT(report.AllWarnings(), ElementsAre(HasSubstr("\"colour\" is dropped from 2 files")));
  report = source_.Sync({{"package.json", std::nullopt}, {"y.png", ""}});
  EXPECT_THAT(report.state.census.skipped, ElementsAre(Pair("extension", 2), Pair("ignored", 2)));
}

TEST_P(Import, SourceWithoutANodeSaysSo) {
  const Report report = source_.Sync({{"x.png", ""}});
  EXPECT_THAT(report.AllWarnings(), ElementsAre(HasSubstr("no node at all; files skipped: 1 extension")));
  EXPECT_THAT(nodes_.Paths(), IsEmpty());
}

TEST_P(Import, PlanSaysWhatSyncDoesAndWritesNothing) {
  source_.Sync({{"old.json", Page()}, {"same.json", Page()}, {"edit.json", Page()}});
  const auto before = nodes_.Dump();
  faulty_.ResetCounts();
  const Report plan = source_.Plan({{"old.json", std::nullopt},
                                    {"edit.json", Page("x")},
                                    {"new.json", Page()},
                                    {"b.json", Of("Else/Where")}});
  EXPECT_EQ(faulty_.Calls(Call::kBegin), 0);
  EXPECT_EQ(nodes_.Dump(), before);
  EXPECT_NE(plan.state.baseline, plan.revision);

  const Report done = source_.Sync();
  Strings planned;
  for (const auto& each : *plan.changes)
    planned.push_back(std::string(NameOf(each.change.kind)) + " " + each.change.path.str());
  EXPECT_EQ(planned, nodes_.LastChanges());
  EXPECT_EQ(plan.outcome, done.outcome);
  EXPECT_EQ(Blocked(plan), Blocked(done));
}

TEST_P(Import, PassStartsAgainWhenAnotherCommitsFirst) {
  source_.Sync({{"a.json", Page("1")}});
  Source rival(*store_, "team/main", "P");
  rival.spec = source_.spec;
  faulty_.BeforeNext(Call::kBegin, [&] {
    source_.repo.Commit({{"a.json", Page("3")}});
    rival.Sync();
  });
  EXPECT_EQ(source_.Sync({{"a.json", Page("2")}}).outcome, Outcome::kUnchanged);
  EXPECT_EQ(nodes_.At("P/a").node.name, "3");
  EXPECT_EQ(nodes_.At("P/a").version, 2);
}

TEST_P(Import, TreeFetchedBeforeAnotherPassCannotMoveTheBaselineBack) {
  source_.Sync({{"a.json", Page("1")}});
  const Request paused = source_.MakeRequest();
  const auto old_head = source_.Head();
  source_.Sync({{"a.json", Page("2")}});
  EXPECT_THAT(test::Failure(RunPass(faulty_, *old_head, paused)), HasSubstr("Superseded"));
  EXPECT_EQ(nodes_.At("P/a").node.name, "2");
}

TEST_P(Import, HistoryKeepsChangesAndNewOutcomes) {
  source_.Sync({{"a.json", Page()}});
  source_.Sync();
  source_.spec.path = "missing";
  source_.Sync();
  source_.Sync();
  source_.spec.path = "";
  source_.Sync();
  Strings outcomes;
  for (const auto& record : History()) outcomes.emplace_back(NameOf(record.outcome));
  EXPECT_THAT(outcomes, ElementsAre("Unchanged", "Failed", "Imported"));
  EXPECT_THAT(History().back().stages, ElementsAre(1));
  EXPECT_EQ(History()[1].failure.reason, "PathNotFound");
}

TEST_P(Import, HistoryKeepsTheNewestFifty) {
  const auto transaction = Must(store_->Begin({}, {}));
  for (int i = 1; i <= 53; ++i) Must(AppendHistory(*transaction, source_.key, {.counts = {.created = i}}));
  EXPECT_EQ(Must(transaction->ScanRecords("history/team/main", mesh::kAllRecords)).size(), 50);
  const auto history = Must(LoadHistory(*transaction, source_.key));
  EXPECT_EQ(history.front().counts.created, 53);
  EXPECT_EQ(history.back().counts.created, 4);
}

}  // namespace
}  // namespace weft::sync::import_test
