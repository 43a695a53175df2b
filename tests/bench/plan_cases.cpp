#include <fmt/format.h>

#include "sync/plan.h"
#include "tests/bench/measure.h"

namespace weft::bench {
namespace {

// Which node is the type of node `index` of `count`; -1 for a built-in type.
using TypeOf = int (*)(int index, int count);

Trial PlanningPerNode(int count, TypeOf type_of) {
  auto paths = std::make_shared<std::vector<std::string>>();
  for (int i = 0; i < count; ++i) paths->push_back(fmt::format("Bench/Shelf{:05}/Item{:07}", i / 100, i));
  return [=](const Meter&) {
    std::vector<sync::PlanNode> nodes;
    for (int i = 0; i < count; ++i) {
      const int type = type_of(i, count);
      nodes.push_back({(*paths)[i], type < 0 ? "NodeType" : std::string_view((*paths)[type]), type < 0});
    }
    return Sample{
        SecondsOf([&] { Require(std::ssize(sync::MakePlan(nodes).order) == count, "a total plan"); }) /
        count};
  };
}

Case Planning(const std::string& shape, TypeOf type_of) {
  return {"plan/" + shape, [=](const Settings& settings) {
            const int many = settings.Scaled(1'000'000);
            const int few = settings.Scaled(10'000);
            // Linear but for the processor's caches, which hold only the small graph. Quadratic would be 100.
            Row row =
                Compare(settings, {"each of " + Grouped(many) + " nodes", PlanningPerNode(many, type_of)},
                        {"each of " + Grouped(few), PlanningPerNode(few, type_of)}, 3);
            row.timed_in_this_program = true;
            return Rows{row};
          }};
}

}  // namespace

Cases PlanCases() {
  return {Planning("star", [](int index, int count) { return index + 1 < count ? count - 1 : -1; }),
          Planning("chain", [](int index, int count) { return index + 1 < count ? index + 1 : -1; }),
          Planning("types", [](int index, int count) { return index < count / 2 ? count - 1 - index : -1; }),
          Planning("cycle", [](int index, int count) { return (index + 1) % count; })};
}

}  // namespace weft::bench
