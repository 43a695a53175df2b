#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/table.h"
#include "sync/explain.h"
#include "sync/wording.h"

namespace weft::cli {
namespace {

std::string ExplanationText(const sync::Explanation& explanation) {
  std::vector<TableRow> rows{
      {"Node", explanation.path.str() + (explanation.exists ? "" : " (not in the store)")},
      {"Verdict", fmt::format("{}: {}", NameOf(explanation.verdict), explanation.message)},
      {"Source", explanation.source ? explanation.source->str() : ""},
      {"File", explanation.file},
      {"Revision", sync::ShortRevision(explanation.revision)},
      {"To do", explanation.advice}};
  std::erase_if(rows, [](const TableRow& row) { return row.back().empty(); });
  return FormatTable(rows);
}

}  // namespace

Runner DefineExplain(CLI::App& command) {
  const auto text = std::make_shared<std::string>();
  command.add_option("PATH", *text, "The node's path")->required()->type_name("");
  return [text](const Context& context) -> Result<ExitCode> {
    const auto path = mesh::Path::Parse(*text);
    if (!path) return Fail(kUsage, path.error().message);
    return context.WithSnapshot([&](mesh::Snapshot& snapshot) -> Result<ExitCode> {
      const auto explanation = sync::Explain(snapshot, *path);
      if (!explanation) return Fail(explanation);
      fmt::print("{}", context.output == Output::kJson ? DumpJson(*explanation, 2) + "\n"
                                                       : ExplanationText(*explanation));
      return explanation->exists ? ExitCode::kOk : ExitCode::kNotOk;
    });
  };
}

}  // namespace weft::cli
