#include "metrics/source_series.h"

#include <prometheus/text_serializer.h>

#include <algorithm>
#include <ctime>

namespace weft::metrics {
namespace {

using Record = SourceSeries::Record;
using prometheus::MetricType;

constexpr std::size_t kLastStage = 8;  // Shared by all from there up.

struct Sample {
  std::int64_t value;
  std::string label = {};
};
using Samples = std::vector<Sample>;

struct SourceFamily {
  const char* name;
  MetricType type;
  const char* help;
  const char* label;  // Null when a source has one plain series.
  Samples (*read)(const Record&);
};

Samples StageSizes(const Record& record) {
  Samples samples;
  for (std::size_t stage = 0; stage < record.stage_nodes.size(); ++stage) {
    samples.push_back({record.stage_nodes[stage], std::to_string(stage) + (stage == kLastStage ? "+" : "")});
  }
  return samples;
}

Samples PassesByOutcome(const Record& record) {
  Samples samples;
  for (std::size_t i = 0; i < record.passes.size(); ++i) {
    samples.push_back({record.passes[i], std::string(SourceSeries::kOutcomes[i])});
  }
  return samples;
}

Samples NodesByResult(const Record& record) {
  const auto& totals = record.totals;
  return {{totals.created, "created"},
          {totals.updated, "updated"},
          {totals.unchanged, "unchanged"},
          {totals.pruned, "pruned"}};
}

Samples OpenItemsByKind(const Record& record) {
  const auto& standing = record.standing;
  return {{standing.blocked, "blocked"},
          {standing.invalid, "invalid"},
          {standing.preserved, "preserved"},
          {standing.prune_held, "prune_held"}};
}

Samples One(std::int64_t value, std::string label = {}) { return {Sample{value, std::move(label)}}; }

constexpr SourceFamily kSourceFamilies[] = {
    {"weft_source_ready", MetricType::Gauge, "1 when the source is Ready, with the condition's reason.",
     "reason", [](const Record& r) { return One(r.standing.ready, r.reason); }},
    {"weft_source_suspended", MetricType::Gauge, "1 when the source is suspended.", nullptr,
     [](const Record& r) { return One(r.standing.suspended); }},
    {"weft_source_nodes", MetricType::Gauge, "Nodes that the source has in the store.", nullptr,
     [](const Record& r) { return One(r.standing.nodes); }},
    {"weft_source_interval_seconds", MetricType::Gauge, "The source's interval, rounded up.", nullptr,
     [](const Record& r) {
       return One(std::chrono::ceil<std::chrono::seconds>(r.standing.interval).count());
     }},
    {"weft_source_last_success_timestamp_seconds", MetricType::Gauge,
     "When a pass last ended without failing; 0 until one has in this process.", nullptr,
     [](const Record& r) { return One(r.last_success); }},
    {"weft_open_items", MetricType::Gauge, "What passes have left undone.", "kind", OpenItemsByKind},
    {"weft_baseline_held", MetricType::Gauge, "1 when the last pass failed and will be retried.", nullptr,
     [](const Record& r) { return One(r.standing.baseline_held); }},
    {"weft_baseline_decisions_total", MetricType::Counter, "Passes, by what they did to the baseline.",
     "decision", [](const Record& r) { return Samples{{r.advanced, "advanced"}, {r.held, "held"}}; }},
    {"weft_import_stages", MetricType::Gauge, "Stages of the last pass that planned any.", nullptr,
     [](const Record& r) { return One(r.stages); }},
    {"weft_import_stage_nodes", MetricType::Gauge, "Nodes in each stage of the last pass that planned any.",
     "stage", StageSizes},
    {"weft_import_passes_total", MetricType::Counter, "Passes, by outcome.", "outcome", PassesByOutcome},
    {"weft_import_nodes_total", MetricType::Counter, "Nodes that passes dealt with.", "result",
     NodesByResult},
    {"weft_import_type_probes_total", MetricType::Counter, "Types that passes looked up in the store.",
     nullptr, [](const Record& r) { return One(r.totals.type_probes); }},
};

prometheus::MetricFamily Spell(const SourceFamily& family,
                               const std::map<SourceSeries::Name, Record>& records) {
  prometheus::MetricFamily spelt{family.name, family.help, family.type, {}};
  for (const auto& [name, record] : records) {
    for (Sample& sample : family.read(record)) {
      auto& series = spelt.metric.emplace_back();
      series.label = {{"source_namespace", name.first}, {"source", name.second}};
      if (family.label) series.label.push_back({family.label, std::move(sample.label)});
      series.counter.value = series.gauge.value = static_cast<double>(sample.value);
    }
  }
  return spelt;
}

}  // namespace

void SourceSeries::SetStanding(Source source, const ImportMetrics::Standing& standing) {
  const std::scoped_lock lock(mutex_);
  Record& record = records_[Name(source.ns, source.name)];
  record.standing = standing;
  record.standing.reason = {};
  record.standing.stages = {};
  record.reason = standing.reason;
  if (standing.stages.empty()) return;
  record.stages = std::ssize(standing.stages);
  record.stage_nodes.assign(std::min(standing.stages.size(), kLastStage + 1), 0);
  for (std::size_t stage = 0; stage < standing.stages.size(); ++stage) {
    record.stage_nodes[std::min(stage, kLastStage)] += standing.stages[stage];
  }
}

void SourceSeries::CountPass(Source source, const ImportMetrics::Pass& pass) {
  const std::scoped_lock lock(mutex_);
  Record& record = records_[Name(source.ns, source.name)];
  for (std::size_t i = 0; i < kOutcomes.size(); ++i) record.passes[i] += kOutcomes[i] == pass.outcome;
  ++(pass.baseline_advanced ? record.advanced : record.held);
  if (pass.baseline_advanced) record.last_success = std::time(nullptr);
  record.totals.created += pass.created;
  record.totals.updated += pass.updated;
  record.totals.unchanged += pass.unchanged;
  record.totals.pruned += pass.pruned;
  record.totals.type_probes += pass.type_probes;
}

void SourceSeries::Forget(Source source) {
  const std::scoped_lock lock(mutex_);
  records_.erase(Name(source.ns, source.name));
}

void SourceSeries::Write(std::ostream& out) const {
  const auto records = [&] {
    const std::scoped_lock lock(mutex_);
    return records_;
  }();
  // A family at a time, which bounds the memory that a scrape of many sources needs.
  for (const SourceFamily& family : kSourceFamilies) {
    std::vector<prometheus::MetricFamily> spelt;
    spelt.push_back(Spell(family, records));
    if (!spelt.front().metric.empty()) prometheus::TextSerializer().Serialize(out, spelt);
  }
}

}  // namespace weft::metrics
