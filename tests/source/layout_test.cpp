#include "source/layout.h"

#include <rapidcheck.h>

#include <set>

#include "base/subprocess.h"
#include "tests/support/expect.h"
#include "tests/support/generators.h"
#include "tests/support/workspace.h"

namespace weft::source::layout_test {

using namespace test;
using testing::HasSubstr;
using Texts = std::vector<std::string>;

std::string Describe(const Layout::Placement& placement) {
  return std::visit(Overloaded{[](const mesh::Path& path) { return path.str(); },
                               [](Skip skip) { return std::string(NameOf(skip)); },
                               [](const Error& error) { return error.message; }},
                    placement);
}

std::string Placed(std::string name, std::string_view partition = "P", const Texts& ignore = {},
                   File::Kind kind = File::Kind::kRegular) {
  const std::vector<File> files{{.name = std::move(name), .kind = kind}};
  return Describe(Layout(mesh::Path::Trusted(partition), ignore).Place(files).at(0));
}

bool Ignored(const Texts& ignore, std::string name) {
  return Placed(std::move(name), "P", ignore) == "ignored";
}

TEST(Layout, TheLocationGivesThePath) {
  EXPECT_EQ(Placed("A/B.json"), "P/A/B");
  EXPECT_EQ(Placed("s.r.l..JSON"), "P/s.r.l.");
  EXPECT_EQ(Placed("A/Index.Md"), "P/A");
  EXPECT_EQ(Placed("index/index.cs"), "P/index");
  EXPECT_EQ(Placed("index.yml"), "P");
}

TEST(Layout, WithoutAPartitionEachTopLevelNameIsOne) {
  EXPECT_EQ(Placed("A/B.yaml", ""), "A/B");
  EXPECT_EQ(Placed("A.json", ""), "A");
  EXPECT_EQ(Placed("A/index.md", ""), "A");
  EXPECT_EQ(Placed("INDEX.md", ""), "topLevelIndex");
}

TEST(Layout, OtherFilesAreSkippedWithTheirReason) {
  for (const auto* name : {"a.png", "json", "a.json/b", "a.json.bak"})
    EXPECT_EQ(Placed(name), "extension") << name;
  EXPECT_EQ(Placed("a.json", "P", {}, File::Kind::kLink), "symlink");
  EXPECT_EQ(Placed("a", "P", {}, File::Kind::kSubmodule), "submodule");
  EXPECT_EQ(Placed("content", "P", {}, File::Kind::kSubmodule), "ignored");
}

TEST(Layout, ABadPathIsAnError) {
  EXPECT_THAT(Placed("a\nb.json"), HasSubstr("control character"));
  EXPECT_THAT(Placed("caf\xe9.json"), HasSubstr("not UTF-8"));
  EXPECT_THAT(Placed(std::string(1023, 'a') + ".json"), HasSubstr("longer than"));
  EXPECT_THAT(Placed("...json", "P", {"!.*"}), HasSubstr(". or .. segment"));
}

TEST(Layout, TheDefaultsHoldInAnyCaseAndCanBeUndone) {
  for (const auto* name : {".a.json", ".github/a.yml", "A/release/a.json", "A/Content/a.md", "readme.MD"})
    EXPECT_TRUE(Ignored({}, name)) << name;
  for (const auto* name : {"A/README.md", "content.json", "Releases/a.json"})
    EXPECT_FALSE(Ignored({}, name)) << name;
  EXPECT_FALSE(Ignored({"!content/"}, "A/content/a.md"));
  EXPECT_TRUE(Ignored({"!content/a.md"}, "content/a.md"));
}

TEST(Layout, AnEntryMayHoldSeveralLinesAsAnEditorSavesThem) {
  EXPECT_TRUE(Ignored({"# drafts\r\na.md  \r\n\r\nb.md"}, "a.md"));
  EXPECT_TRUE(Ignored({"\\#a.md", "x\\ "}, "#a.md"));
  EXPECT_TRUE(Ignored({"x\\ "}, "x /a.md"));
}

TEST(Layout, ManyWildcardsDoNotMultiplyTheWork) {
  EXPECT_FALSE(Ignored({Repeated("*a", 100) + "b"}, std::string(900, 'a') + ".md"));
  EXPECT_FALSE(Ignored({Repeated("**/a/", 50) + "b"}, Repeated("a/", 200) + "a.md"));
}

TEST(Layout, APathIsIgnoredWhenARuleCoversItsFile) {
  const Layout layout(P("P"), Texts{"drafts/", "/A/old.yaml", "*.cs"});
  for (const auto* path : {"P/drafts", "p/A/Drafts/x", "P/A/old", "P/README", "P/.x"})
    EXPECT_TRUE(layout.Ignores(P(path))) << path;
  for (const auto* path : {"P", "P/A", "P/old", "P/A/README", "Q/drafts"})
    EXPECT_FALSE(layout.Ignores(P(path))) << path;
  EXPECT_TRUE(Layout({}, Texts{"*"}).Ignores(P("A")));
}

TEST(Layout, IgnoresWhatGitIgnores) {
  const GitRepo repository;
  const auto joined = [](const Texts& pieces, int most, std::string_view separator) {
    const auto count = *rc::gen::resize(100, rc::gen::inRange(1, most + 1));
    return Join(*rc::gen::container<Texts>(count, rc::gen::elementOf(pieces)), separator);
  };
  EXPECT_TRUE(rc::check([&] {
    Texts rules(4);
    for (std::string& rule : rules) {
      rule = *rc::gen::element<std::string>("", "", "/", "!", "!/") +
             joined({"a", "B", "*", "**", "a*", "?", "*b", "[a-b]", "[!a]*", "*.md", "a.md"}, 3, "/") +
             *rc::gen::element<std::string>("", "", "/");
    }
    std::vector<File> files(30);
    std::string names;
    for (File& file : files) names += (file.name = joined({"a", "A", "b", "ab", "c"}, 4, "/") + ".md") + '\n';
    repository.Write({{".gitignore", Join(rules, "\n")}});
    const auto git = Must(RunCommand({.arguments = {"git", "-C", repository.path(), "-c",
                                                    "core.ignoreCase=true", "check-ignore", "--stdin"},
                                      .input = names}));
    const auto lines = Split(git.out, '\n');
    const std::set<std::string_view> ignored(lines.begin(), lines.end());

    const auto placements = Layout({}, rules).Place(files);
    for (std::size_t i = 0; i < files.size(); ++i) {
      RC_LOG() << files[i].name << " ";
      RC_ASSERT((Describe(placements[i]) == "ignored") == ignored.contains(files[i].name));
    }
  }));
}

}  // namespace weft::source::layout_test
