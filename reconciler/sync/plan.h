#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

namespace weft::sync {

// All that planning may know of a node. Paths are distinct, and none is a partition's root.
struct PlanNode {
  std::string_view path;
  std::string_view type;
  bool defines_type = false;
};

// Nodes are named by their index in the input.
struct Plan {
  using Index = std::uint32_t;
  static constexpr Index kNone = std::numeric_limits<Index>::max();

  std::vector<Index> stage_of;
  std::vector<Index> type_of;  // The node's type, if that is another node of the plan.
  std::vector<Index> order;    // By stage, and within a stage as in the input.
  std::vector<std::int64_t> stage_sizes;
  std::vector<std::vector<Index>> cycles;  // Members, and cycles, in path order.

  // Whether the node's type is written in an earlier stage.
  [[nodiscard]] bool TypeIsAhead(Index node) const {
    return type_of[node] != kNone && stage_of[type_of[node]] < stage_of[node];
  }
};

// A node waits for its type, and a type definition for the nodes in its Source/ and Test/. Linear for any
// shape.
Plan MakePlan(std::span<const PlanNode> nodes);

}  // namespace weft::sync
