#include "sync/plan.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.h"
#include "sync/path_index.h"

namespace weft::sync {
namespace {

using Index = Plan::Index;
static_assert(Plan::kNone == PathIndex::kNone);

// What comes before the first /Source/ or /Test/, or nothing.
std::string_view InputOf(std::string_view path) {
  for (auto slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
    const auto rest = path.substr(slash + 1);
    if (StartsWithIgnoringCase(rest, "source/") || StartsWithIgnoringCase(rest, "test/")) {
      return path.substr(0, slash);
    }
  }
  return {};
}

// For each node, the nodes that it waits for.
class WaitGraph {
 public:
  explicit WaitGraph(std::span<const PlanNode> nodes)
      : first_input_(nodes.size(), Plan::kNone), next_input_(first_input_) {
    const PathIndex index(ViewsOf(nodes, &PlanNode::path));
    type_of_ = index.Find(ViewsOf(nodes, &PlanNode::type));
    std::vector<Index> inputs;
    std::vector<std::string_view> owners;
    for (Index i = 0; i < nodes.size(); ++i) {
      if (type_of_[i] == i) type_of_[i] = Plan::kNone;
      if (const auto owner = InputOf(nodes[i].path); !owner.empty()) {
        inputs.push_back(i);
        owners.push_back(owner);
      }
    }
    for (auto input = inputs.begin(); const Index type : index.Find(owners)) {
      if (type != Plan::kNone && nodes[type].defines_type)
        next_input_[*input] = std::exchange(first_input_[type], *input);
      ++input;
    }
  }

  // Steps through one node's edges.
  struct Cursor {
    Index type;
    Index input;
  };
  [[nodiscard]] Cursor EdgesOf(Index node) const { return {type_of_[node], first_input_[node]}; }
  Index Next(Cursor& cursor) const {
    if (cursor.type != Plan::kNone) return std::exchange(cursor.type, Plan::kNone);
    if (cursor.input != Plan::kNone) return std::exchange(cursor.input, next_input_[cursor.input]);
    return Plan::kNone;
  }
  std::vector<Index> TakeTypes() && { return std::move(type_of_); }

 private:
  std::vector<Index> type_of_;
  std::vector<Index> first_input_;  // A node is the input of at most one type, so inputs form linked lists.
  std::vector<Index> next_input_;
};

// Tarjan's algorithm without recursion. A component is given after all those that it waits for.
void ForEachComponent(const WaitGraph& graph, Index count, auto visit) {
  constexpr Index kFinished = Plan::kNone;
  struct Frame {
    Index node;
    Index depth;  // Its place in `open`, from 1.
    WaitGraph::Cursor edges;
  };
  std::vector<Index> low(count, 0);  // The lowest depth that a node reaches; 0 until it is seen.
  std::vector<Index> open;
  std::vector<Frame> frames;
  const auto enter = [&](Index node) {
    open.push_back(node);
    low[node] = static_cast<Index>(open.size());
    frames.push_back({node, low[node], graph.EdgesOf(node)});
  };

  for (Index start = 0; start < count; ++start) {
    if (low[start] == 0) enter(start);
    while (!frames.empty()) {
      const Index node = frames.back().node;
      const Index next = graph.Next(frames.back().edges);
      if (next != Plan::kNone) {
        if (low[next] == 0) {
          enter(next);
        } else {
          low[node] = std::min(low[node], low[next]);
        }
        continue;
      }
      if (const Index depth = frames.back().depth; low[node] == depth) {
        const auto members = std::span(open).subspan(depth - 1);
        visit(members);
        for (const Index member : members) low[member] = kFinished;
        open.resize(depth - 1);
      }
      frames.pop_back();
      if (!frames.empty()) low[frames.back().node] = std::min(low[frames.back().node], low[node]);
    }
  }
}

void OrderByStage(Plan& plan) {
  for (const Index stage : plan.stage_of) {
    if (stage >= plan.stage_sizes.size()) plan.stage_sizes.resize(stage + 1);
    ++plan.stage_sizes[stage];
  }
  std::vector<std::int64_t> place(plan.stage_sizes.size());
  std::exclusive_scan(plan.stage_sizes.begin(), plan.stage_sizes.end(), place.begin(), std::int64_t{0});
  plan.order.resize(plan.stage_of.size());
  for (Index i = 0; i < plan.stage_of.size(); ++i) plan.order[place[plan.stage_of[i]]++] = i;
}

}  // namespace

Plan MakePlan(std::span<const PlanNode> nodes) {
  const auto by_path = [&](Index a, Index b) {
    return CompareIgnoringCase(nodes[a].path, nodes[b].path) < 0;
  };
  WaitGraph graph(nodes);
  Plan plan{.stage_of = std::vector<Index>(nodes.size(), Plan::kNone)};

  ForEachComponent(graph, static_cast<Index>(nodes.size()), [&](std::span<Index> members) {
    if (members.size() > 1) {
      std::ranges::sort(members, by_path);
      plan.cycles.emplace_back(members.begin(), members.end());
    }
    for (const Index node : members) {
      Index stage = 0;
      auto edges = graph.EdgesOf(node);
      for (Index next = graph.Next(edges); next != Plan::kNone; next = graph.Next(edges)) {
        if (plan.stage_of[next] != Plan::kNone) stage = std::max(stage, plan.stage_of[next] + 1);
      }
      plan.stage_of[node] = stage;
    }
  });

  std::ranges::sort(plan.cycles, by_path, [](const auto& cycle) { return cycle.front(); });
  plan.type_of = std::move(graph).TakeTypes();
  OrderByStage(plan);
  return plan;
}

}  // namespace weft::sync
