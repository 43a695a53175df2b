#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <exception>

#include "e2e/support/weft.h"
#include "tests/bench/bench.h"
#include "tests/bench/table.h"

namespace weft::bench {
namespace {

Cases Selected(const std::vector<std::string>& filters) {
  Cases selected;
  for (const auto group : {ImportCases, PassCases, PlanCases, OperatorCases, ApiCases, WideCases}) {
    for (Case& each : group()) {
      const auto selects = [&](const std::string& filter) {
        return each.name.starts_with("wide/") ? each.name.starts_with(filter) : each.name.contains(filter);
      };
      if (filters.empty() ? !each.name.starts_with("wide/") : std::ranges::any_of(filters, selects)) {
        selected.push_back(std::move(each));
      }
    }
  }
  return selected;
}

// Whether all of them ran or were skipped. A missed target is a result, not a failure.
bool RunCases(const Cases& cases, const Settings& settings) {
  Table table;
  bool ran = true;
  for (const Case& each : cases) {
    fmt::print(stderr, "{}\n", each.name);
    try {
      for (const Row& row : each.run(settings)) table.Add(each.name, row);
    } catch (const Skipped& skipped) {
      table.AddNote(fmt::format("{} was skipped: {}", each.name, skipped.why));
    } catch (const std::exception& error) {
      table.AddNote(fmt::format("{} FAILED: {}", each.name, error.what()));
      fmt::print(stderr, "  failed: {}\n", error.what());
      ran = false;
    }
  }
  if (settings.scale != 1)
    table.AddNote(fmt::format("Sizes are scaled by {}; the targets are set for 1.", settings.scale));
  fmt::print("{}", table.Text());
  return ran;
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  using namespace weft::bench;
  Settings settings{.folder = weft::test::WeftBinary().parent_path() / "bench-data"};
  std::vector<std::string> filters;
  bool list = false;
  CLI::App app("Measures $WEFT_BINARY beside references, and prints a table.");
  app.add_option("FILTER", filters,
                 "Part of a case's name; for a wide/ case, its start. Default: all but wide/");
  app.add_option("--scale", settings.scale, "Multiplies every size")->check(CLI::PositiveNumber);
  app.add_option("--runs", settings.runs, "Timed runs of each side")->check(CLI::PositiveNumber);
  app.add_option("--folder", settings.folder, "For repositories and stores; put it on a real disk");
  app.add_flag("--list", list, "Name the selected cases, and run none");
  CLI11_PARSE(app, argc, argv);

  const Cases cases = Selected(filters);
  if (cases.empty()) {
    fmt::print(stderr, "no case matches; see --list and --list wide\n");
    return 2;
  }
  if (list) {
    for (const Case& each : cases) fmt::print("{}\n", each.name);
    return 0;
  }
  settings.folder = std::filesystem::absolute(settings.folder);
  std::filesystem::create_directories(settings.folder);
  return RunCases(cases, settings) ? 0 : 1;
}
