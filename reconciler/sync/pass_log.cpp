#include "sync/pass_log.h"

#include <ranges>

#include "base/log.h"
#include "sync/wording.h"

namespace weft::sync {

void LogPass(const resource::Key& source, const Report& report) {
  const std::string name = source.str();
  if (report.counts.Changed() > 0) {
    log::Info(report.healed > 0 ? "imported, healing blocked creates" : "imported",
              {{"source", name},
               {"revision", ShortRevision(report.revision)},
               {"stages", DescribeStages(report.stages)},
               {"created", report.counts.created},
               {"updated", report.counts.updated},
               {"pruned", report.counts.pruned},
               {"healed", report.healed}});
  }
  for (const mesh::Path& type : report.newly_missing) {
    log::Warning("creates are blocked",
                 {{"source", name},
                  {"type", type.str()},
                  {"detail", DescribeMissingType(type, report.state.missing.at(type))}});
  }
  for (const OpenItem& item : report.newly_invalid | std::views::take(resource::kSampleSize)) {
    log::Warning("invalid file",
                 {{"source", name}, {"file", item.file}, {"reason", item.reason}, {"detail", item.message}});
  }
  for (const auto& cycle : report.cycles | std::views::take(resource::kSampleSize)) {
    log::Warning("nodes wait for each other", {{"source", name}, {"cycle", DescribePaths(cycle)}});
  }
}

void CountPass(const metrics::Registry& registry, const resource::Key& source, const Report& report) {
  const auto imports = registry.For<metrics::ImportMetrics>();
  imports.CountPass({source.ns, source.name}, {.outcome = NameOf(report.outcome),
                                               .baseline_advanced = MayAdvanceBaseline(report.outcome),
                                               .created = report.counts.created,
                                               .updated = report.counts.updated,
                                               .unchanged = report.counts.unchanged,
                                               .pruned = report.counts.pruned,
                                               .type_probes = report.type_probes});
  for (std::size_t i = 0; i < report.times.size(); ++i) {
    if (report.times[i] > Duration()) imports.ObservePhase(NamesOf(Phase{})[i], report.times[i]);
  }
  const auto refusals = registry.For<metrics::RefusalMetrics>();
  for (const OpenItem& item : report.newly_invalid) refusals.Count(metrics::Operation::kImport, item.reason);
}

}  // namespace weft::sync
