#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "source/export.h"

namespace weft::cli {
namespace {

using ExportRemarks = std::vector<source::ExportReport::Remark>;

Json ExportJson(const source::ExportReport& report) {
  const auto list = [](const ExportRemarks& remarks) {
    Json items = Json::array();
    for (const auto& [path, message] : remarks) items.push_back({{"path", path.str()}, {"message", message}});
    return items;
  };
  return {{"partition", report.import_with.empty() ? Json() : Json(report.import_with.str())},
          {"written", report.written},
          {"unchanged", report.unchanged},
          {"warnings", list(report.warnings)},
          {"notExported", list(report.not_exported)}};
}

void PrintExport(const source::ExportReport& report) {
  for (const auto& [path, message] : report.warnings)
    fmt::print("warning: {}: {}\n", path.str(), Printable(message));
  for (const auto& [path, message] : report.not_exported)
    fmt::print("not exported: {}: {}\n", path.str(), Printable(message));
  fmt::print(
      "Wrote {}, left {} unchanged. They import {}.\n", Counted(report.written, "file"), report.unchanged,
      report.import_with.empty() ? "without --partition" : "with --partition " + report.import_with.str());
}

struct ExportFlags {
  std::string partition;
  std::string directory;
  bool overwrite = false;
};

Result<ExitCode> RunExport(const ExportFlags& flags, const Context& context) {
  const auto partition = mesh::Path::Parse(flags.partition);
  if (!partition || !partition->IsRoot()) {
    return Fail(kUsage,
                Quoted(flags.partition) + " is not a partition, which is the first segment of a path");
  }
  return context.WithSnapshot([&](mesh::Snapshot& snapshot) -> Result<ExitCode> {
    const auto report =
        source::Export(snapshot, {*partition, flags.directory, flags.overwrite}, context.stop);
    if (!report) return Fail(report);
    if (context.output == Output::kJson) {
      fmt::print("{}\n", DumpJson(ExportJson(*report), 2));
    } else {
      PrintExport(*report);
    }
    return report->not_exported.empty() ? ExitCode::kOk : ExitCode::kNotOk;
  });
}

}  // namespace

Runner DefineExport(CLI::App& command) {
  const auto flags = std::make_shared<ExportFlags>();
  command.add_option("PARTITION", flags->partition, "The partition to export")->required()->type_name("");
  command.add_option("DIR", flags->directory, "A new folder, or the source's path in a checkout")
      ->required()
      ->type_name("");
  command.add_flag("--overwrite", flags->overwrite,
                   "Also replace files that have changes the store or git lacks");
  return [flags](const Context& context) { return RunExport(*flags, context); };
}

}  // namespace weft::cli
