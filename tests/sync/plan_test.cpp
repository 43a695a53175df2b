#include "sync/plan.h"

#include <rapidcheck.h>

#include <numeric>
#include <random>
#include <set>

#include "tests/support/expect.h"

namespace weft::sync::plan_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Plan, InstanceFollowsItsTypeWhateverTheirOrderAndCase) {
  const std::vector<PlanNode> nodes{{"P/a", "p/TYPE"}, {"P/page", "Markdown"}, {"P/Type", "NodeType", true}};
  const Plan plan = MakePlan(nodes);
  EXPECT_THAT(plan.stage_of, ElementsAre(1, 0, 0));
  EXPECT_THAT(plan.order, ElementsAre(1, 2, 0));
  EXPECT_THAT(plan.stage_sizes, ElementsAre(2, 1));
}

TEST(Plan, TypeFollowsItsSourcesAndTests) {
  const std::vector<PlanNode> nodes{
      {"P/T", "NodeType", true}, {"P/T/Source/a", "Code"}, {"P/T/test/deep/b", "Code"}};
  EXPECT_THAT(MakePlan(nodes).stage_of, ElementsAre(1, 0, 0));
}

TEST(Plan, NestedInstanceFollowsItsType) {
  const std::vector<PlanNode> nodes{
      {"P/T", "NodeType", true}, {"P/T/one", "P/T"}, {"P/T/Sources/two", "P/T"}};
  const Plan plan = MakePlan(nodes);
  EXPECT_THAT(plan.stage_of, ElementsAre(0, 1, 1));
  EXPECT_THAT(plan.cycles, IsEmpty());
}

TEST(Plan, OnlyATypeDefinitionBeforeTheFirstSourceFolderWaits) {
  const std::vector<PlanNode> nodes{
      {"P/page", "Markdown"}, {"P/page/Source/T", "NodeType", true}, {"P/page/Source/T/Source/a", "Code"}};
  EXPECT_THAT(MakePlan(nodes).stage_of, ElementsAre(0, 0, 0));
}

TEST(Plan, SelfTypedNodeIsNoCycle) {
  const std::vector<PlanNode> nodes{{"P/T", "P/T"}};
  const Plan plan = MakePlan(nodes);
  EXPECT_THAT(plan.stage_of, ElementsAre(0));
  EXPECT_THAT(plan.cycles, IsEmpty());
}

TEST(Plan, CycleIsPlacedInPathOrderWhereItBecomesReady) {
  const std::vector<PlanNode> nodes{{"P/user", "P/b"}, {"P/b", "P/a"}, {"P/a", "P/b"}, {"P/other", ""}};
  const Plan plan = MakePlan(nodes);
  EXPECT_THAT(plan.stage_of, ElementsAre(2, 1, 0, 0));
  EXPECT_THAT(plan.cycles, ElementsAre(ElementsAre(2, 1)));
}

TEST(Plan, DeepChainAndLargeCycleNeedNoStack) {
  constexpr std::size_t kLength = 100'000;
  std::vector<std::string> paths;
  for (std::size_t i = 0; i <= kLength; ++i) paths.push_back("P/" + std::to_string(i));
  std::vector<PlanNode> nodes;
  for (std::size_t i = 0; i < kLength; ++i) nodes.push_back({paths[i], paths[i + 1]});
  EXPECT_EQ(MakePlan(nodes).stage_sizes.size(), kLength);
  nodes.back().type = paths.front();
  EXPECT_THAT(MakePlan(nodes).cycles, ElementsAre(testing::SizeIs(kLength)));
}

// A random graph, with its edges worked out the slow way.
struct Graph {
  explicit Graph(std::mt19937& random) {
    const std::size_t count = 1 + random() % 14;
    std::vector<std::optional<std::size_t>> input_of(count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t owner = random() % count;
      if (owner < i && !input_of[owner] && random() % 2 == 0) input_of[i] = owner;
      paths.push_back((input_of[i] ? paths[owner] + "/Source/" : "P/") + std::to_string(i));
    }
    waits.assign(count, std::vector<bool>(count));
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t type = random() % (count + 4);
      nodes.push_back(
          {paths[i], type < count ? std::string_view(paths[type]) : "Markdown", random() % 2 == 0});
      if (type < count && type != i) waits[i][type] = true;
      if (input_of[i] && nodes[*input_of[i]].defines_type) waits[*input_of[i]][i] = true;
    }
    reaches = waits;
    for (std::size_t via = 0; via < count; ++via) {
      for (auto& from : reaches) {
        for (std::size_t to = 0; from[via] && to < count; ++to) from[to] = from[to] || reaches[via][to];
      }
    }
  }
  std::vector<std::string> paths;
  std::vector<PlanNode> nodes;
  std::vector<std::vector<bool>> waits;
  std::vector<std::vector<bool>> reaches;
};

void CheckPlanOf(std::uint32_t seed) {
  std::mt19937 random(seed);
  const Graph graph(random);
  const std::size_t count = graph.nodes.size();
  const Plan plan = MakePlan(graph.nodes);

  RC_ASSERT(plan.order.size() == count && std::set(plan.order.begin(), plan.order.end()).size() == count);
  RC_ASSERT(std::ranges::is_sorted(plan.order, {}, [&](auto i) { return std::pair(plan.stage_of[i], i); }));
  std::set<std::size_t> in_cycles;
  for (const auto& cycle : plan.cycles) in_cycles.insert(cycle.begin(), cycle.end());
  for (std::size_t i = 0; i < count; ++i) {
    RC_ASSERT(in_cycles.contains(i) == graph.reaches[i][i]);
    Plan::Index earliest = 0;
    for (std::size_t j = 0; j < count; ++j) {
      const bool placed_before = !graph.reaches[j][i] || FoldCase(graph.paths[j]) < FoldCase(graph.paths[i]);
      if (graph.waits[i][j] && placed_before) earliest = std::max(earliest, plan.stage_of[j] + 1);
    }
    RC_ASSERT(plan.stage_of[i] == earliest);
  }

  std::vector<std::size_t> shuffle(count);
  std::iota(shuffle.begin(), shuffle.end(), 0);
  std::ranges::shuffle(shuffle, random);
  std::vector<PlanNode> shuffled;
  for (const std::size_t i : shuffle) shuffled.push_back(graph.nodes[i]);
  const Plan again = MakePlan(shuffled);
  for (std::size_t i = 0; i < count; ++i) RC_ASSERT(again.stage_of[i] == plan.stage_of[shuffle[i]]);
}

TEST(Plan, IsTotalDeterministicAndRespectsEveryEdgeOutsideCycles) {
  EXPECT_TRUE(rc::check([](std::uint32_t seed) {
    for (std::uint32_t i = 0; i < 5; ++i) CheckPlanOf(seed + i);
  }));
}

}  // namespace
}  // namespace weft::sync::plan_test
