#include <filesystem>
#include <nlohmann/json.hpp>

#include "e2e/support/corpus.h"
#include "e2e/support/weft.h"
#include "tests/support/expect.h"
#include "tests/support/workspace.h"

namespace weft::test::corpus_test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Corpus : public testing::Test {
 public:
  explicit Corpus(bool from_git) : from_git_(from_git) {}

  void TestBody() override {
    std::filesystem::copy(corpus_ / "meshweaver-samples", repo_.path(),
                          std::filesystem::copy_options::recursive);
    Sh({"chmod", "-R", "u+w", repo_.path()});
    repo_.Commit();
    CheckWhole();

    const Json one = Run("sync", "one.db", {"--path", "FutuRe", "--partition", "FutuRe"});
    EXPECT_EQ(one["created"], 145);
    EXPECT_EQ(one["stages"], Json({58, 9, 77}));

    const Json mistake = Run("sync", "mistake.db", {"--partition", "Samples"});
    EXPECT_EQ(mistake["created"], 158);
    EXPECT_EQ(mistake["blocked"].size(), 325);
    EXPECT_EQ(mistake["baseline"], mistake["revision"]);
    EXPECT_THAT(mistake["warnings"].get<std::vector<std::string>>(),
                Contains(HasSubstr("under another prefix")));
  }

 private:
  Json Run(const std::string& command, const std::string& store, std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.begin(), {command, repo_.path(), "--store", stores_ / store});
    if (from_git_) arguments.insert(arguments.end(), {"--ref", "main"});
    return WeftJson(arguments);
  }

  void CheckWhole() {
    const Json plan = Run("plan", "whole.db");
    const Json report = Run("sync", "whole.db");
    EXPECT_EQ(report["outcome"], "Imported");
    EXPECT_EQ(report["stages"], Json({135, 19, 325}));

    Json actual;
    for (const Json& change : plan["changes"]) actual[change["path"]]["stage"] = change["stage"];
    for (const std::string root : {"ACME", "FutuRe", "Northwind"}) {
      for (const Json& node :
           WeftJson({"query", "path:" + root + " scope:subtree", "--store", stores_ / "whole.db"})) {
        actual[node["path"]]["nodeType"] = node["nodeType"];
      }
    }
    Json expected;
    const std::string lines = Must(ReadFile(corpus_ / "expected.jsonl"));
    for (const auto line : Split(Trim(lines), '\n')) {
      const Json node = Json::parse(line);
      expected[node["path"]] = {{"stage", node["stage"]}, {"nodeType", node["nodeType"]}};
    }
    EXPECT_EQ(expected.size(), 482);
    EXPECT_EQ(Json::diff(expected, actual), Json::array());
  }

  const bool from_git_;
  const std::filesystem::path corpus_ = CorpusFolder();
  GitRepo repo_;
  Workspace stores_;
};

[[maybe_unused]] const bool kRegistered =
    RegisterWithCorpus<Corpus>("Corpus", "ImportsFromADirectory", false) &&
    RegisterWithCorpus<Corpus>("Corpus", "ImportsFromGit", true);

}  // namespace
}  // namespace weft::test::corpus_test
