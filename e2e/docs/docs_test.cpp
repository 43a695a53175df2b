#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "base/text.h"
#include "e2e/docs/markdown.h"
#include "e2e/support/weft.h"
#include "tests/support/expect.h"
#include "tests/support/workspace.h"

namespace weft::test::docs_test {

namespace fs = std::filesystem;
using testing::HasSubstr;

bool HoldsAWeftManifest(std::string_view yaml) {
  return std::ranges::any_of(Split(yaml, '\n'),
                             [](auto line) { return line.starts_with("apiVersion: weft.dev/"); });
}

std::vector<std::string> FilesBelow(const fs::path& folder, std::string_view extension) {
  std::vector<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> Pages() {
  auto pages = FilesBelow("docs", ".md");
  for (const auto& entry : fs::directory_iterator(".")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path().filename());
  }
  return pages;
}

// A page's blocks run in one shell, as a reader would run them, each from the top of a copy of the
// repository. Gives the transcript if one fails.
std::string FailureOfCommandsIn(std::string_view markdown) {
  const Workspace copy;
  std::string script;
  for (const CodeBlock& block : CodeBlocksIn(markdown)) {
    if (block.info == "sh test")
      script += fmt::format("cd \"$HOME\" && : the block at line {}\n{}", block.line, block.text);
  }
  if (script.empty()) return {};
  for (const auto& entry : fs::directory_iterator(".")) {
    const std::string name = entry.path().filename();
    if (name != "build" && !name.starts_with('.')) fs::copy(name, copy / name, fs::copy_options::recursive);
  }
  fs::create_directory(copy / "build");
  fs::create_symlink(WeftBinary(), copy / "build/weft");
  const Exit exit =
      Must(RunCommand({.arguments = {"bash", "-euo", "pipefail", "-c", "exec 2>&1; set -x\n" + script},
                       .environment = {{"PATH", copy / "build" + ":" + std::getenv("PATH")},
                                       {"HOME", copy.path()},
                                       {"KUBECONFIG", std::nullopt},
                                       {"WEFT_STORE", std::nullopt}},
                       .directory = copy.path(),
                       .timeout = std::chrono::minutes(2)}));
  return exit.code == 0 ? "" : exit.out + exit.err;
}

// What the operator has against a manifest. It runs without git and without a cluster, so that the example's
// hosts are never contacted, and fails for that; only its complaints about the manifest count.
std::string ComplaintsAbout(const std::string& yaml) {
  const Workspace folder;
  folder.Write({{"manifests/example.yaml", yaml}});
  const Exit exit = Must(RunCommand(
      {.arguments = {WeftBinary(), "run", "-f", "manifests", "--once", "--store", "weft.db", "-o", "json"},
       .environment = {{"PATH", folder.path()}, {"HOME", folder.path()}, {"KUBECONFIG", std::nullopt}},
       .directory = folder.path(),
       .timeout = std::chrono::minutes(2)}));
  const bool refused = exit.code > 1 || ("\n" + exit.err).contains("\nweft: ") ||
                       exit.out.contains("InvalidSpec") || exit.out.contains("LocationRefused");
  return refused ? exit.err + exit.out : "";
}

std::string NameOfCase(const testing::TestParamInfo<std::string>& file) {
  std::string name = file.param;
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

using Page = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Docs, Page, testing::ValuesIn(Pages()), NameOfCase);

TEST_P(Page, ItsCommandsWork) {
  const std::string transcript = FailureOfCommandsIn(Must(ReadFile(GetParam())));
  EXPECT_TRUE(transcript.empty()) << transcript;
}

TEST_P(Page, ItsManifestsAreValid) {
  for (const CodeBlock& block : CodeBlocksIn(Must(ReadFile(GetParam())))) {
    for (const std::string& yaml :
         block.info == "yaml" ? std::vector{block.text} : HereDocumentsIn(block.text)) {
      if (!HoldsAWeftManifest(yaml)) continue;
      EXPECT_EQ(ComplaintsAbout(yaml), "") << GetParam() << ":" << block.line;
    }
  }
}

TEST(Manifests, AreValid) {
  int checked = 0;
  for (const std::string& file : FilesBelow("manifests", ".yaml")) {
    const std::string yaml = Must(ReadFile(file));
    if (!HoldsAWeftManifest(yaml)) continue;
    EXPECT_EQ(ComplaintsAbout(yaml), "") << file;
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

TEST(TheChecks, SeeACommandThatFails) {
  EXPECT_THAT(FailureOfCommandsIn("1. Run:\n   ```sh test\n   weft no-such-command | cat\n   true\n   ```\n"),
              HasSubstr("the block at line 2"));
  EXPECT_EQ(FailureOfCommandsIn("```sh\nfalse\n```\n```sh test\nweft --version\n```\n"), "");
}

TEST(TheChecks, SeeAMisspeltField) {
  const std::string head = "apiVersion: weft.dev/v1alpha1\nmetadata: {name: example}\n";
  const auto bodies = HereDocumentsIn("kubectl apply -f - <<'EOF'\n" + head +
                                      "kind: SyncSource\nspec: {directory: nodes, intervall: 1m}\nEOF\n");
  ASSERT_EQ(bodies.size(), 1U);
  ASSERT_TRUE(HoldsAWeftManifest(bodies[0]));
  EXPECT_THAT(ComplaintsAbout(bodies[0]), HasSubstr("intervall"));
  EXPECT_THAT(
      ComplaintsAbout(
          head + "kind: InstanceAction\nspec: {requestedAction: Restart, deployment: shop, dryRunn: true}\n"),
      HasSubstr("dryRunn"));
}

}  // namespace weft::test::docs_test
