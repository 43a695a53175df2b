
#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "e2e/docs/markdown.h"
#include "e2e/docs/reader.h"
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
  const std::string transcript = Reader().FailureIn(Must(ReadFile(GetParam())));
  EXPECT_TRUE(transcript.empty()) << transcript;
}

TEST_P(Page, ItsCommandsAreMarkedToBeRun) {
  for (const CodeBlock& block : CodeBlocksIn(Must(ReadFile(GetParam())))) {
    const bool builds = block.text.starts_with("./dev ") || block.text.contains(" build/debug/");
    const bool runs_in_a_pod = block.text.contains("/var/run/secrets/");
    if (!block.info.starts_with("sh") || builds || runs_in_a_pod) continue;
    EXPECT_THAT(block.info, testing::AnyOf("sh test", "sh cluster", "sh sqlite", "sh postgres"))
        << block.line;
  }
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
  EXPECT_THAT(Reader().FailureIn("1. Run:\n   ```sh test\n   weft no-such-command | cat\n   true\n   ```\n"),
              HasSubstr("the block at line 2"));
  EXPECT_EQ(Reader().FailureIn("```sh\nfalse\n```\n```sh test\nweft --version\n```\n"), "");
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
