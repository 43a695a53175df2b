#include "cli/report_text.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/report_markdown.h"
#include "cli/table.h"
#include "sync/wording.h"

namespace weft::cli {
namespace {

constexpr std::size_t kListedInReport = 50;

std::string Section(std::string_view title, std::ranges::range auto&& entries, std::size_t limit,
                    auto describe) {
  std::string text;
  std::size_t count = 0;
  for (const auto& entry : entries) {
    if (count++ < limit) text += fmt::format("  {}\n", Printable(describe(entry)));
  }
  if (count > limit) text += fmt::format("  and {} more; -o json lists them all\n", count - limit);
  return count == 0 ? "" : fmt::format("\n{} ({})\n{}", title, count, text);
}

std::string ChangeLine(const sync::PlannedChange& planned) {
  constexpr std::string_view kSigns = "+~-";
  return fmt::format("{} {}", kSigns[static_cast<std::size_t>(planned.change.kind)],
                     planned.change.path.str());
}

}  // namespace

std::string OpenItemsText(const sync::OpenItems& items, std::size_t limit) {
  using enum sync::OpenItem::Kind;
  const auto describe = [](const sync::OpenItem& item) { return item.Describe(); };
  std::string text = Section("Invalid", items.Of(kInvalid), limit, describe) +
                     Section("Blocked", items.Of(kBlocked), limit, describe) +
                     Section("Preserved", items.Of(kPreserved), limit, describe);
  // All that are held in bulk have one message, which is said once.
  std::string in_bulk;
  text += Section("Prune held", items.Of(kPruneHeld), limit, [](const sync::OpenItem& item) {
    return item.reason == sync::kMassPrune.name() ? item.path.str() : item.Describe();
  });
  for (const sync::OpenItem& item : items.Of(kPruneHeld)) {
    if (item.reason == sync::kMassPrune.name()) in_bulk = "  " + item.message + "\n";
  }
  return text + in_bulk;
}

std::string ReportText(const resource::Key& source, const sync::Report& report, sync::Intent intent) {
  const auto& [created, updated, unchanged, pruned] = report.counts;
  std::vector<TableRow> rows{
      {"Source", source.str()},
      {intent == sync::Intent::kPlan ? "Would be" : "Outcome", std::string(NameOf(report.outcome))}};
  if (report.error)
    rows.push_back({"Error", fmt::format("{}: {}", report.error->reason.name(), report.error->message)});
  if (!report.revision.empty()) rows.push_back({"Revision", sync::ShortRevision(report.revision)});
  if (report.state.baseline != report.revision) {
    rows.push_back(
        {"Baseline", report.state.baseline.empty() ? "none" : sync::ShortRevision(report.state.baseline)});
  }
  if (!report.stages.empty()) rows.push_back({"Stages", sync::DescribeStages(report.stages)});
  if (!report.error) {
    const auto claimed = report.state.items[sync::OpenItem::Kind::kClaimed].count;
    rows.push_back(
        {"Nodes", fmt::format("{} created, {} updated, {} unchanged, {} pruned{}", created, updated,
                              unchanged, pruned, claimed > 0 ? fmt::format(", {} claimed", claimed) : "")});
  }
  if (!report.state.census.skipped.empty()) {
    rows.push_back({"Skipped", sync::DescribeSkipped(report.state.census.skipped)});
  }

  std::string text = FormatTable(rows);
  if (report.changes) text += Section("Changes", *report.changes, kListedInReport, ChangeLine);
  return text + OpenItemsText(report.items, kListedInReport) +
         Section("Cycles", report.cycles, kListedInReport, sync::DescribePaths) +
         Section("Warnings", report.AllWarnings(), kListedInReport, std::identity());
}

void PrintReport(const resource::Key& source, const sync::Report& report, sync::Intent intent,
                 Output output) {
  if (output == Output::kJson) return fmt::print("{}\n", DumpJson(report, 2));
  fmt::print("{}", output == Output::kMarkdown ? ReportMarkdown(report) : ReportText(source, report, intent));
}

}  // namespace weft::cli
