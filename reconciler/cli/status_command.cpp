#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "cli/find_key.h"
#include "cli/status_view.h"

namespace weft::cli {
namespace {

// A source and an action may have the same name, and both are then shown; JSON has room only for the source.
Result<ExitCode> ShowNamed(mesh::Snapshot& snapshot, Overview overview, const std::string& name,
                           Output output) {
  std::vector<resource::Key> known;
  for (const auto& source : overview.sources) known.push_back(source.key);
  for (const auto& action : overview.actions) known.push_back(action.key);
  const auto key = FindKey(name, known, "source or action");
  if (!key) return Fail(key);
  std::erase_if(overview.sources, [&](const auto& source) { return source.key != *key; });
  std::erase_if(overview.actions, [&](const auto& action) { return action.key != *key; });

  const auto detail = sync::DescribeSource(snapshot, *key);
  if (!detail) return Fail(detail);
  if (output == Output::kJson) {
    fmt::print("{}\n", DumpJson(*detail ? Json(**detail) : Json(overview.actions.front()), 2));
  } else {
    if (*detail) fmt::print("{}", SourceText(**detail));
    for (const auto& action : overview.actions)
      fmt::print("{}{}", *detail ? "\n" : "", action::ActionText(action));
  }
  return overview.Healthy() ? ExitCode::kOk : ExitCode::kNotOk;
}

}  // namespace

Runner DefineStatus(CLI::App& command) {
  const auto name = std::make_shared<std::string>();
  command.add_option("NAME", *name, "A source or an action, as NAME or NAMESPACE/NAME")->type_name("");
  return [name](const Context& context) {
    return context.WithSnapshot([&](mesh::Snapshot& snapshot) -> Result<ExitCode> {
      auto overview = Overview::Read(snapshot);
      if (!overview) return Fail(overview);
      if (!name->empty()) return ShowNamed(snapshot, std::move(*overview), *name, context.output);
      PrintOverview(*overview, context.output);
      return overview->Healthy() ? ExitCode::kOk : ExitCode::kNotOk;
    });
  };
}

}  // namespace weft::cli
