#include "sync/decision.h"

#include <algorithm>

#include "base/digest.h"
#include "mesh/access_rule.h"
#include "sync/classify.h"
#include "sync/path_view.h"
#include "sync/wording.h"

namespace weft::sync {
namespace {

using Kind = OpenItem::Kind;

class Decider {
 public:
  Decider(mesh::Snapshot& snapshot, Survey& survey, const Request& request, Report& report,
          Decision& decision)
      : snapshot_(snapshot),
        survey_(survey),
        request_(request),
        report_(report),
        state_(report.state),
        decision_(decision) {}

  Result<> Run(const source::Layout& layout, PhaseTimer& timer) {
    SetAsideRefusedPartitions();
    if (auto attached = AttachStoredNodes(); !attached) return attached;
    const auto claims = Claims::Read(snapshot_);
    if (!claims) return Fail(claims);
    timer.Finished(Phase::kProbe);

    TakeInvalidFiles();
    Classify(survey_.entries,
             {request_.spec, layout, *claims, survey_.census, survey_.partitions, survey_.plain_files,
              state_.broken_rules},
             decision_.items);
    decision_.schedule.emplace(survey_.entries, request_.builtin);
    timer.Finished(Phase::kPlan);

    if (auto probed = ProbeAndBlock(); !probed) return probed;
    timer.Finished(Phase::kProbe);

    auto pruning = DecidePruning(snapshot_, survey_, request_, state_, decision_.items);
    if (!pruning) return Fail(pruning);
    decision_.pruning = std::move(*pruning);
    timer.Finished(Phase::kPrune);

    CountChanges();
    AdvanceState();
    timer.Finished(Phase::kPlan);
    return {};
  }

 private:
  // The partitions whose tenure is of one kind.
  [[nodiscard]] PathViewSet PartitionsThatAre(Tenure::Kind kind) const {
    PathViewSet names;
    for (const auto& [partition, tenure] : survey_.tenures) {
      if (tenure.kind == kind) names.insert(partition.str());
    }
    return names;
  }

  void SetAsideRefusedPartitions() {
    const auto& files = survey_.partitions;
    state_.contested.clear();
    for (const auto& [partition, tenure] : survey_.tenures) {
      if (tenure.kind != Tenure::Kind::kRefused) continue;
      survey_.imported.erase(partition);
      const auto own = files.find(partition);
      if (own == files.end() || own->second.nodes == 0) continue;
      state_.contested.insert(own->first);
      decision_.items.Add(RefusalOf(own->first, tenure, !request_.spec.partition.empty()));
    }
    const auto refused = PartitionsThatAre(Tenure::Kind::kRefused);
    if (refused.empty()) return;
    std::erase_if(survey_.entries,
                  [&](const Entry& entry) { return refused.contains(PartitionOf(entry.path().str())); });
  }

  Result<> AttachStoredNodes() {
    constexpr std::size_t kBatch = 2000;
    const auto vacant = PartitionsThatAre(Tenure::Kind::kVacant);
    std::vector<Entry*> wanted;
    for (Entry& entry : survey_.entries) {
      if (!vacant.contains(PartitionOf(entry.path().str()))) wanted.push_back(&entry);
    }
    for (std::size_t first = 0; first < wanted.size(); first += kBatch) {
      if (auto going = CheckNotStopped(request_.stop); !going) return going;
      const auto batch = std::span(wanted).subspan(first, std::min(kBatch, wanted.size() - first));
      std::vector<mesh::Path> paths;
      for (const Entry* entry : batch) paths.push_back(entry->path());
      auto found = snapshot_.Get(paths);
      if (!found) return Fail(found);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        if ((*found)[i]) Attach(*batch[i], std::move(*(*found)[i]));
      }
    }
    return {};
  }

  // Content is most of a node, and says nothing about pruning one that is neither a root nor a rule.
  void Attach(Entry& entry, mesh::StoredNode stored) {
    if (entry.says == Says::kNothing && !entry.path().IsRoot() && !mesh::AccessScope(entry.path())) {
      std::string().swap(stored.node.content);
    }
    entry.stored = &decision_.stored.emplace_back(std::move(stored));
  }

  void TakeInvalidFiles() {
    for (const OpenItem& item : survey_.old_items.Of(Kind::kInvalid)) state_.broken_rules.erase(item.path);
    std::ranges::sort(survey_.findings.invalid, {}, &OpenItem::file);
    for (OpenItem& item : survey_.findings.invalid) {
      if (mesh::AccessScope(item.path)) state_.broken_rules.insert(item.path);
      decision_.items.Add(std::move(item));
    }
    report_.warnings = std::move(survey_.findings.warnings);
  }

  Result<> ProbeAndBlock() {
    const auto types = decision_.schedule->TypesToProbe();
    std::unordered_set<mesh::Path> stored_types;
    if (!types.empty()) {
      report_.type_probes += std::ssize(types);
      const auto exist = snapshot_.TypesExist(types);
      if (!exist) return Fail(exist);
      for (std::size_t i = 0; i < types.size(); ++i) {
        if ((*exist)[i]) stored_types.insert(types[i]);
      }
    }
    decision_.schedule->Block(stored_types, decision_.items, report_.warnings);
    return {};
  }

  void Count(mesh::Change::Kind kind, const mesh::Node& node, std::optional<std::uint32_t> stage = {}) {
    using enum mesh::Change::Kind;
    ++(kind == kCreated   ? report_.counts.created
       : kind == kUpdated ? report_.counts.updated
                          : report_.counts.pruned);
    if (report_.changes) report_.changes->push_back({{kind, node.path}, node.type, stage});
  }

  void CountWrite(const Entry& entry, std::optional<std::uint32_t> stage) {
    if (!entry.stored || !entry.stored->origin) ++gained_[PartitionOf(entry.path().str())];
    if (entry.verdict == Verdict::kWrite && survey_.old_items.Find(Kind::kBlocked, entry.path()))
      ++report_.healed;
    if (!entry.stored) {
      Count(mesh::Change::Kind::kCreated, entry.node, stage);
    } else if (mesh::SaysTheSame(entry.node, entry.stored->node)) {
      ++report_.counts.unchanged;
    } else {
      Count(mesh::Change::Kind::kUpdated, entry.node, stage);
    }
  }

  void CountChanges() {
    const Schedule& schedule = *decision_.schedule;
    const Plan& plan = schedule.plan();
    report_.counts.unchanged = survey_.settled;
    for (const auto& root : schedule.roots()) CountWrite(*root.entry, std::nullopt);
    for (const Plan::Index i : plan.order) {
      if (schedule.staged()[i]->verdict == Verdict::kWrite)
        CountWrite(*schedule.staged()[i], plan.stage_of[i]);
    }
    for (const auto& rule : decision_.pruning.narrowed) Count(mesh::Change::Kind::kUpdated, rule.node);
    for (const mesh::StoredNode* stored : decision_.pruning.deletions) {
      if (stored->origin) --gained_[PartitionOf(stored->node.path.str())];
      Count(mesh::Change::Kind::kDeleted, stored->node);
    }
    report_.stages = plan.stage_sizes;
    for (const auto& cycle : plan.cycles) {
      auto& members = report_.cycles.emplace_back();
      for (const Plan::Index i : cycle) members.push_back(schedule.staged()[i]->path());
    }
  }

  void AdvanceItems() {
    for (const auto kind : kItemKinds) {
      state_.items[kind].count += decision_.items.Count(kind) - survey_.old_items.Count(kind);
    }
    for (const OpenItem& item : survey_.old_items.Of(Kind::kBlocked)) --state_.missing[item.type].waiting;
    for (const OpenItem& item : decision_.items.Of(Kind::kBlocked)) {
      ++state_.missing[item.type].waiting;
      const OpenItem* old = survey_.old_items.Find(Kind::kBlocked, item.path);
      if (!old || old->type != item.type) report_.newly_missing.insert(item.type);
    }
    std::erase_if(state_.missing, [](const auto& type) { return type.second.waiting <= 0; });
    for (const auto& [type, found_at] : FindMisplacedTypes(survey_.entries, decision_.items)) {
      state_.missing[type].found_at = found_at;
    }
    state_.held_types = decision_.pruning.held_types;
    state_.held_digest = decision_.pruning.held_digest;

    const auto& known = survey_.old_items.shelf(Kind::kInvalid);
    for (const OpenItem& item : decision_.items.Of(Kind::kInvalid)) {
      const auto old = known.find(item.Key());
      if (old == known.end() || std::ranges::count(old->second, item.file, &OpenItem::file) == 0) {
        report_.newly_invalid.push_back(item);
      }
    }
  }

  void AdvanceState() {
    AdvanceItems();
    state_.owned = survey_.imported;
    const auto& files = survey_.partitions;
    for (const auto& [partition, tenure] : survey_.tenures) {
      if (tenure.kind == Tenure::Kind::kRefused) continue;
      const auto nodes = state_.owned[partition] += gained_[partition.str()];
      if (nodes == 0 && !files.contains(partition)) state_.owned.erase(partition);
    }
    state_.serial = RandomHex(8);
    state_.manager = request_.manager;
    state_.baseline = report_.revision;
    state_.rules = RulesOf(request_);
    state_.partition = mesh::Path::Trusted(request_.spec.partition);
    state_.ignore = request_.spec.ignore;
    state_.census = survey_.census;

    if (report_.stages.empty() && survey_.entries.empty()) return;
    std::vector<std::string> cycles;
    for (const auto& cycle : report_.cycles) cycles.push_back(DescribePaths(cycle));
    if (!report_.stages.empty()) state_.stages = BoundedStages(report_.stages);
    state_.cycles = SampleOf(cycles);
    state_.warnings = SampleOf(report_.warnings);
  }

  mesh::Snapshot& snapshot_;
  Survey& survey_;
  const Request& request_;
  Report& report_;
  SourceState& state_;
  Decision& decision_;
  PathViewMap<std::int64_t> gained_;  // Imported nodes, by partition.
};

}  // namespace

Result<std::unique_ptr<Decision>> Decide(mesh::Snapshot& snapshot, Survey& survey,
                                         const source::Layout& layout, const Request& request, Report& report,
                                         PhaseTimer& timer) {
  const auto tenures = [&] {
    std::set<mesh::Path> partitions;
    for (const auto& [partition, tenure] : survey.tenures) partitions.insert(partition);
    return ReadTenures(snapshot, request.source, partitions, survey.partitions);
  }();
  if (!tenures) return Fail(tenures);
  if (*tenures != survey.tenures) return Fail(kSuperseded, "a partition changed hands during the pass");

  auto decision = std::make_unique<Decision>();
  if (const auto decided = Decider(snapshot, survey, request, report, *decision).Run(layout, timer);
      !decided) {
    return Fail(decided);
  }
  return decision;
}

}  // namespace weft::sync
