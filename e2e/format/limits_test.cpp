#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "e2e/support/weft.h"
#include "tests/support/expect.h"
#include "tests/support/generators.h"
#include "tests/support/workspace.h"

namespace weft::limits_e2e {

using namespace test;

constexpr std::size_t kAlmostTheLargestFile = kMaxFileBytes - 1024;

// The report of a sync that cannot allocate more than 384 MiB.
Json SyncUnderMemoryCap(const Workspace& work) {
  const Exit exit = Must(RunCommand(
      {.arguments = {"prlimit", fmt::format("--data={}", 384 << 20), WeftBinary(), "sync", work / "nodes",
                     "--partition", "P", "--store", work / "mesh.db", "-o", "json"}}));
  EXPECT_LE(exit.code, 1) << exit.err;
  return Must(ParseJson(exit.out));
}

// Ten times as many values on each line.
std::string Bomb(std::string_view level) {
  std::string yaml = "nodeType: Markdown\nl0: &l0 {a: 1}\n";
  for (int i = 1; i < 30; ++i) {
    yaml += fmt::format("l{0}: &l{0} {1}\n", i,
                        fmt::format(fmt::runtime(level), Repeated(fmt::format("*l{},", i - 1), 10)));
  }
  return yaml;
}

TEST(Limits, EachHostileFileIsRefusedUnderAMemoryCapAndTheRestLands) {
  const Files hostile{
      {"nodes/deep.json", R"({"id":"x","content":)" + std::string(kAlmostTheLargestFile, '[')},
      {"nodes/deep-flow.yaml", "nodeType: Markdown\ncontent: " + std::string(kAlmostTheLargestFile, '[')},
      {"nodes/deep-block.yaml", Repeated("- ", kAlmostTheLargestFile / 2)},
      {"nodes/wide.yaml", "[" + Repeated("1,", kAlmostTheLargestFile / 2) + "]"},
      {"nodes/aliases.yaml", Bomb("[{}]")},
      {"nodes/merges.yaml", Bomb("{{<<: [{}]}}")},
      {"nodes/front-matter.md", "---\n" + Bomb("[{}]") + "---\n"},
      {"nodes/long-alias.yaml",
       fmt::format("a: &a {}\nb: [{}]", std::string(8 << 20, 'x'), Repeated("*a,", 100'000))},
      {"nodes/huge.md", ""}};
  const Workspace work;
  work.Write(hostile);
  std::filesystem::resize_file(work / "nodes/huge.md", std::size_t{8} << 30);
  work.Write({{"nodes/good.md", "Hi"}});

  const Json report = SyncUnderMemoryCap(work);
  EXPECT_EQ(report["created"], 2);
  EXPECT_EQ(report["invalid"].size(), hostile.size());
  for (const Json& invalid : report["invalid"]) EXPECT_EQ(invalid["reason"], "LimitExceeded") << invalid;
}

TEST(Limits, AFileJustInsideThemLandsUnderTheSameCap) {
  for (const auto& [name, text] :
       Files{{"nodes/a.md", Repeated("a line\n", kAlmostTheLargestFile / 7)},
             {"nodes/a.json", R"({"id":"x","content":[)" + Repeated("1,", kAlmostTheLargestFile / 2) + "1]}"},
             {"nodes/a.yaml", "nodeType: Markdown\ncontent: [" + Repeated("1,", 999'997) + "]"}}) {
    const Workspace work;
    work.Write({{name, text}});
    EXPECT_EQ(SyncUnderMemoryCap(work)["created"], 2) << name;
  }
}

}  // namespace weft::limits_e2e
