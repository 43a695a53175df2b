#include "cli/status_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/time_text.h"
#include "cli/report_text.h"
#include "cli/table.h"
#include "sync/status.h"
#include "sync/wording.h"

namespace weft::cli {
namespace {

std::string OrDash(std::string text) { return text.empty() ? "-" : std::move(text); }

// The first thing that someone should know about a source that is not simply in sync.
std::string Attention(const resource::SyncSourceStatus& status) {
  const auto* ready = sync::ReadyCondition(status);
  if (ready && !ready->status) return ready->reason + ": " + ready->message;
  const auto abnormal = std::ranges::find_if(
      status.conditions, [&](const auto& condition) { return &condition != ready && condition.status; });
  if (abnormal != status.conditions.end()) return abnormal->message;
  return status.warnings.sample.empty() ? "" : status.warnings.sample.front();
}

std::string SourcesTable(std::span<const sync::SourceSummary> sources) {
  std::vector<TableRow> rows{
      {"SOURCE", "READY", "OUTCOME", "BASELINE", "NODES", "STAGES", "BLOCKED", "MESSAGE"}};
  for (const auto& source : sources) {
    const auto& status = source.status;
    rows.push_back({source.key.str(), IsReady(source) ? "True" : "False",
                    status.outcome ? std::string(NameOf(*status.outcome)) : "-",
                    OrDash(sync::ShortRevision(status.baseline)), std::to_string(status.nodes),
                    OrDash(Shortened(sync::DescribeStages(status.stages), 30)),
                    std::to_string(status.blocked.count), Attention(status)});
  }
  return FormatTable(rows);
}

std::string ActionsTable(std::span<const action::ActionSummary> actions) {
  std::vector<TableRow> rows{{"ACTION", "VERB", "DEPLOYMENT", "PHASE", "REASON", "MESSAGE"}};
  for (const auto& action : actions) {
    const auto& status = action.status;
    rows.push_back({action.key.str(), action.VerbText(), OrDash(status.request.deployment),
                    std::string(NameOf(status.phase)), OrDash(status.reason), status.Headline()});
  }
  return FormatTable(rows);
}

std::string HistoryTable(const std::vector<sync::HistoryRecord>& history) {
  std::vector<TableRow> rows{
      {"TIME", "REVISION", "OUTCOME", "STAGES", "CREATED", "UPDATED", "PRUNED", "BLOCKED", "ERROR"}};
  for (const auto& record : history) {
    rows.push_back({FormatTime(record.time), OrDash(sync::ShortRevision(record.revision)),
                    std::string(NameOf(record.outcome)),
                    OrDash(Shortened(sync::DescribeStages(record.stages), 30)),
                    std::to_string(record.counts.created), std::to_string(record.counts.updated),
                    std::to_string(record.counts.pruned), std::to_string(record.blocked.count),
                    record.failure ? record.failure.reason + ": " + record.failure.message : ""});
  }
  return FormatTable(rows, "  ");
}

std::string SampleText(std::string_view title, const resource::Sampled& sampled) {
  if (sampled.count == 0) return "";
  std::string text = fmt::format("\n{} ({})\n", title, sampled.count);
  for (const std::string& line : sampled.sample) text += fmt::format("  {}\n", Printable(line));
  return text;
}

}  // namespace

Result<Overview> Overview::Read(mesh::Snapshot& snapshot) {
  auto sources = sync::ListSources(snapshot);
  if (!sources) return Fail(sources);
  auto actions = action::ListActions(snapshot);
  if (!actions) return Fail(actions);
  return Overview{std::move(*sources), std::move(*actions)};
}

Overview Overview::Of(const resource::Feed& source_feed, const resource::Feed& action_feed) {
  const auto list = [](const resource::Feed& feed, auto read, auto& summaries) {
    for (const resource::Key& key : feed.Keys()) {
      if (const auto manifest = feed.Find(key)) summaries.push_back({key, read(manifest->status.get())});
    }
  };
  Overview overview;
  list(source_feed, resource::ReadSyncSourceStatus, overview.sources);
  list(action_feed, resource::ReadInstanceActionStatus, overview.actions);
  return overview;
}

bool IsReady(const sync::SourceSummary& source) {
  const auto* ready = sync::ReadyCondition(source.status);
  return ready && ready->status;
}

bool Overview::Healthy() const {
  return std::ranges::all_of(sources, IsReady) && std::ranges::none_of(actions, [](const auto& action) {
           return action.status.phase == resource::Phase::kFailed;
         });
}

void PrintOverview(const Overview& overview, Output output) {
  if (output == Output::kJson) {
    return fmt::print("{}\n", DumpJson({{"sources", overview.sources}, {"actions", overview.actions}}, 2));
  }
  fmt::print("{}", overview.sources.empty() ? "No sources.\n" : SourcesTable(overview.sources));
  if (!overview.actions.empty()) fmt::print("\n{}", ActionsTable(overview.actions));
}

std::string SourceText(const sync::SourceDetail& detail) {
  constexpr std::size_t kListed = 200;
  const auto& status = detail.summary.status;
  std::string text = SourcesTable({&detail.summary, 1});
  if (!status.skipped.empty()) text += fmt::format("\nSkipped: {}\n", sync::DescribeSkipped(status.skipped));
  text += OpenItemsText(detail.items, kListed) + SampleText("Cycles", status.cycles) +
          SampleText("Warnings", status.warnings);
  if (!detail.history.empty()) text += "\nHistory\n" + HistoryTable(detail.history);
  return text;
}

}  // namespace weft::cli
