#include "cli/report_markdown.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <ranges>

#include "mesh/access_rule.h"
#include "sync/wording.h"

namespace weft::cli {
namespace {

// Eight lists of this size, and the picture, stay under 65,536 characters.
constexpr std::size_t kListBytes = 5000;
constexpr std::size_t kDrawnStages = 8;
constexpr std::size_t kDrawnTypes = 6;

// Nothing is interpreted inside a code span, and a fence longer than any run of backticks cannot be closed
// early.
std::string CodeSpan(std::string_view text) {
  const std::string inner = Printable(Shortened(text, 400));
  std::string fence = "`";
  while (inner.contains(fence)) fence += '`';
  return fence.size() == 1 ? fence + inner + fence : fmt::format("{0} {1} {0}", fence, inner);
}

std::string MermaidText(std::string_view text) {
  std::string escaped;
  for (const unsigned char c : Shortened(text, 60)) {
    const bool plain = std::isalnum(c) || c >= 0x80 || c == '/' || c == ' ';
    escaped += plain ? std::string(1, static_cast<char>(c)) : fmt::format("#{};", static_cast<int>(c));
  }
  return escaped;
}

std::string MarkdownList(std::string_view title, std::ranges::range auto&& entries, auto describe) {
  std::string text;
  std::size_t count = 0;
  std::size_t left_out = 0;
  for (const auto& entry : entries) {
    ++count;
    if (text.size() < kListBytes) {
      text += fmt::format("- {}\n", describe(entry));
    } else {
      ++left_out;
    }
  }
  if (left_out > 0) text += fmt::format("- and {} more\n", left_out);
  return count == 0 ? "" : fmt::format("\n### {} ({})\n\n{}", title, count, text);
}

std::string ChangeItem(const sync::PlannedChange& planned) {
  return fmt::format("{} {}{}", planned.Verb(), CodeSpan(planned.change.path.str()),
                     planned.type.empty() ? "" : " of type " + CodeSpan(planned.type.str()));
}

std::string StageBox(std::uint32_t stage, const std::map<mesh::Path, std::int64_t>& by_type) {
  std::vector<std::pair<mesh::Path, std::int64_t>> types(by_type.begin(), by_type.end());
  std::ranges::stable_sort(types, std::greater(), [](const auto& type) { return type.second; });
  std::string text = fmt::format("  subgraph stage{0}[\"Stage {0}\"]\n", stage);
  for (std::size_t i = 0; i < std::min(types.size(), kDrawnTypes); ++i) {
    const auto& [type, count] = types[i];
    text += fmt::format("    s{}t{}[\"{} × {}\"]\n", stage, i, count,
                        type.empty() ? "untyped" : MermaidText(type.str()));
  }
  if (types.size() > kDrawnTypes) {
    text +=
        fmt::format("    s{}more[\"{}\"]\n", stage, Counted(std::ssize(types) - kDrawnTypes, "more type"));
  }
  return text + "  end\n";
}

std::string StagePicture(const std::vector<sync::PlannedChange>& changes) {
  std::map<std::uint32_t, std::map<mesh::Path, std::int64_t>> stages;
  for (const sync::PlannedChange& planned : changes) {
    if (planned.stage) ++stages[*planned.stage][planned.type];
  }
  if (stages.empty()) return "";
  std::string boxes;
  std::vector<std::string> chain;
  for (const auto& [stage, by_type] : stages | std::views::take(kDrawnStages)) {
    boxes += StageBox(stage, by_type);
    chain.push_back(fmt::format("stage{}", stage));
  }
  if (stages.size() > kDrawnStages) {
    chain.push_back(fmt::format("later[\"{}\"]", Counted(std::ssize(stages) - kDrawnStages, "more stage")));
  }
  if (chain.size() > 1) boxes += "  " + Join(chain, " --> ") + "\n";
  return "\n### Stages\n\n```mermaid\nflowchart LR\n" + boxes + "```\n";
}

}  // namespace

std::string ReportMarkdown(const sync::Report& report) {
  std::string text = fmt::format("## Weft plan: {}\n\n", NameOf(report.outcome));
  if (report.error) {
    return text + fmt::format("{}: {}\n", report.error->reason.name(), CodeSpan(report.error->message));
  }
  text += fmt::format("**{}** to create, **{}** to update and **{}** to prune at {}.\n",
                      report.counts.created, report.counts.updated, report.counts.pruned,
                      CodeSpan(sync::ShortRevision(report.revision)));

  using enum sync::OpenItem::Kind;
  const auto is_access = [](const sync::PlannedChange& planned) {
    return mesh::AccessScope(planned.change.path).has_value();
  };
  const auto item = [](const sync::OpenItem& open) { return CodeSpan(open.Describe()); };
  const auto& changes = *report.changes;
  return text + MarkdownList("Access changes", changes | std::views::filter(is_access), ChangeItem) +
         MarkdownList("Changes", changes | std::views::filter(std::not_fn(is_access)), ChangeItem) +
         MarkdownList("Invalid", report.items.Of(kInvalid), item) +
         MarkdownList("Blocked", report.items.Of(kBlocked), item) +
         MarkdownList("Preserved", report.items.Of(kPreserved), item) +
         MarkdownList("Prune held", report.items.Of(kPruneHeld), item) +
         MarkdownList("Cycles", report.cycles,
                      [](const auto& cycle) { return CodeSpan(sync::DescribePaths(cycle)); }) +
         MarkdownList("Warnings", report.AllWarnings(), CodeSpan) + StagePicture(changes);
}

}  // namespace weft::cli
