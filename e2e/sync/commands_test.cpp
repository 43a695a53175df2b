#include <filesystem>
#include <nlohmann/json.hpp>

#include "e2e/support/weft.h"
#include "tests/support/expect.h"
#include "tests/support/workspace.h"

namespace weft::test::commands_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Commands : public testing::Test {
 protected:
  Exit Run(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--store", store_});
    return Weft(std::move(arguments));
  }
  Json RunJson(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--store", store_});
    return WeftJson(std::move(arguments));
  }

  GitRepo repo_;
  Workspace work_;
  const std::string store_ = work_ / "mesh.db";
};

TEST_F(Commands, DemoShowsTheStagesTheBlockAndTheHealing) {
  const Exit demo = Run({"run", "-f", "manifests/demo", "--once"});
  EXPECT_EQ(demo.code, 0) << demo.out << demo.err;
  EXPECT_THAT(demo.out, HasSubstr("2 / 3"));
  EXPECT_THAT(demo.err,
              AllOf(HasSubstr("3 nodes wait for the type Catalog/Product"), HasSubstr("\"healed\":3")));
  const Json history = RunJson({"status", "shop"})["history"];
  ASSERT_EQ(history.size(), 2);
  EXPECT_EQ(history[1]["outcome"], "ImportedWithBlockedCreates");
  EXPECT_EQ(history[0]["outcome"], "Imported");
  EXPECT_EQ(RunJson({"get", "Shop/Items/Kettle"})["content"]["price"], 34.5);
}

TEST_F(Commands, ReportHasEveryFieldAndListsOldOpenItemsToo) {
  const std::string commit = repo_.Commit(
      {{"Shop/Hat.yaml", "nodeType: Catalog/Product"}, {"Shop/a.json", "\n\n{]"}, {".hidden", ""}});
  const std::vector<std::string> sync{"sync", repo_.path(), "--ref", "main"};
  EXPECT_EQ(Run(sync).code, 1);
  Json report = RunJson(sync);
  EXPECT_THAT(report["invalid"][0]["message"].get<std::string>(), testing::StartsWith("line 3: "));
  report["invalid"][0].erase("message");
  Json expected = Json::parse(R"({"outcome": "ImportedWithContentErrors", "stages": [],
    "created": 0, "updated": 0, "unchanged": 0, "pruned": 0, "claimed": 0,
    "blocked": [{"path": "Shop/Hat", "type": "Catalog/Product"}],
    "invalid": [{"file": "Shop/a.json", "reason": "Syntax"}],
    "preserved": [], "pruneHeld": [], "cycles": [], "warnings": [], "skipped": {"ignored": 1}})");
  expected["revision"] = expected["baseline"] = commit;
  EXPECT_EQ(report, expected);
}

TEST_F(Commands, SourceThatGrowsPastItsLimitIsRefused) {
  const std::vector<std::string> sync{"sync", repo_.url(), "--max-files", "3"};
  repo_.Commit({{"A/a.md", ""}, {"A/b.md", ""}, {"A/c.png", ""}});
  EXPECT_EQ(Run(sync).code, 0);
  repo_.Commit({{"B/d.md", ""}});
  EXPECT_EQ(RunJson(sync)["error"]["reason"], "TooManyFiles");
}

TEST_F(Commands, FailedPassHasAnErrorAndNoBaseline) {
  const Json report = RunJson({"sync", work_ / "nowhere"});
  EXPECT_EQ(report["outcome"], "Failed");
  EXPECT_EQ(report["error"]["reason"], "PathNotFound");
  EXPECT_TRUE(report["baseline"].is_null());
}

TEST_F(Commands, SecondRepositoryCannotPruneTheFirstAndTheSameOneKeepsItsName) {
  repo_.Commit({{"a.md", "a"}});
  work_.Write({{"other/b.md", "b"}});
  EXPECT_EQ(Run({"sync", repo_.path(), "--partition", "P"}).code, 0);
  EXPECT_EQ(RunJson({"sync", repo_ / "./", "--partition", "P"})["outcome"], "Unchanged");
  EXPECT_EQ(RunJson({"sync", work_ / "other", "--partition", "P"})["invalid"][0]["reason"], "PartitionOwned");
  EXPECT_EQ(Run({"get", "P/a"}).code, 0);
  EXPECT_EQ(RunJson({"status"})["sources"].size(), 2);
}

TEST_F(Commands, ForgetLeavesTheNodesToTheNextSource) {
  repo_.Commit({{"a.md", "a"}});
  Run({"sync", repo_.path(), "--partition", "P", "--name", "team/old"});
  EXPECT_EQ(Run({"forget", "old"}).code, 0);
  EXPECT_EQ(Run({"status", "old"}).code, 1);
  EXPECT_EQ(Run({"get", "P/a"}).code, 0);
  EXPECT_EQ(RunJson({"sync", repo_.path(), "--partition", "P", "--name", "team/new"})["unchanged"], 2);
  EXPECT_EQ(RunJson({"explain", "p/A"})["source"], "team/new");
}

TEST_F(Commands, HeldPruneIsConfirmedByTheCommandThatItsMessageGives) {
  repo_.Commit({{"P/a.md", "a"}});
  Run({"sync", repo_.path()});
  repo_.Commit({{"P/a.md", std::nullopt}});
  EXPECT_EQ(Run({"plan", repo_.path(), "--strict"}).code, 1);
  const std::string message = RunJson({"sync", repo_.path()})["pruneHeld"][0]["message"];
  EXPECT_EQ(
      RunJson({"sync", repo_.path(), "--confirm-prune", message.substr(message.rfind(' ') + 1)})["pruned"],
      2);
}

TEST_F(Commands, PlanForAPullRequestNeedsNoStore) {
  repo_.Commit({{"nodes/old.md", "old"}, {"nodes/same.md", "same"}, {"nodes/stay.md", "stay"}});
  repo_.Write({{"nodes/old.md", std::nullopt}, {"nodes/hat.yaml", "nodeType: Catalog/Product"}});
  work_.Write({{"catalog/Product.yaml", "nodeType: NodeType"}});
  std::vector<std::string> plan{"plan", repo_ / "nodes", "--partition", "Shop", "--base", "main"};
  EXPECT_EQ(Run(plan).code, 0);
  plan.emplace_back("--strict");
  EXPECT_EQ(Run(plan).code, 1);
  plan.insert(plan.end(), {"--with", work_ / "catalog#partition=Catalog"});
  EXPECT_EQ(Run(plan).code, 0);
  EXPECT_EQ(RunJson(plan)["changes"], Json::parse(R"([
    {"action": "create", "path": "Shop/hat", "nodeType": "Catalog/Product", "stage": 0},
    {"action": "prune", "path": "Shop/old", "nodeType": "Markdown", "stage": null}])"));
  EXPECT_FALSE(std::filesystem::exists(store_));
  EXPECT_THAT(Run({"plan", repo_.path(), "--base", "no-such-branch"}).err, HasSubstr("--base: "));
}

TEST_F(Commands, MarkdownPutsAccessFirstAndKeepsNamesAsText) {
  repo_.Commit({{"P/T\"] x.yaml", "nodeType: NodeType"},
                {"P/a`<img>.yaml", "nodeType: 'P/T\"] x'"},
                {"P/_Access/all.yaml",
                 "nodeType: AccessAssignment\ncontent: {accessObject: Public, roles: [{role: Viewer}]}"}});
  const std::string text = Run({"plan", repo_.path(), "-o", "markdown"}).out;
  EXPECT_LT(text.find("`P/_Access/all`"), text.find("### Changes"));
  EXPECT_THAT(text, HasSubstr("`` P/a`<img> ``"));
  EXPECT_THAT(text.substr(text.find("```mermaid")),
              AllOf(HasSubstr("1 × P/T#34;#93; x"), HasSubstr("stage0 --> stage1"), Not(HasSubstr("T\"]"))));
}

TEST_F(Commands, MisuseExitsWithTwoAndMakesNoStore) {
  for (const std::vector<std::string>& arguments :
       std::vector<std::vector<std::string>>{{"sync"},
                                             {"sync", ".", "--sync-mode", "Sometimes"},
                                             {"sync", ".", "--partition", "A/B"},
                                             {"sync", ".", "--path", "../up"},
                                             {"sync", ".", "--timeout", "5"},
                                             {"sync", ".", "--name", "two words"},
                                             {"sync", ".", "-o", "markdown"},
                                             {"sync", "ext::true"},
                                             {"run"},
                                             {"run", "-f", work_ / "nowhere"},
                                             {"explain", "a//b"}}) {
    const Exit exit = Run(arguments);
    EXPECT_EQ(exit.code, 2) << Join(arguments, " ");
    EXPECT_NE(exit.err, "");
  }
  EXPECT_EQ(Run({"status"}).code, 1);
  EXPECT_FALSE(std::filesystem::exists(store_));
}

TEST_F(Commands, EveryHelpHasAnExample) {
  EXPECT_THAT(Weft({"--help"}).out, HasSubstr("Example"));
  EXPECT_THAT(Weft({"--version"}).out, testing::MatchesRegex("weft [0-9.]+\n"));
  for (const std::string name :
       {"run", "sync", "plan", "status", "explain", "get", "query", "export", "backup", "forget"}) {
    const std::string help = Weft({name, "--help"}).out;
    EXPECT_THAT(help.substr(help.find("Example")), HasSubstr("weft " + name));
  }
}

}  // namespace
}  // namespace weft::test::commands_test
