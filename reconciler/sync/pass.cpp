#include "sync/pass.h"

#include "source/git_errors.h"
#include "sync/decision.h"
#include "sync/history.h"
#include "sync/write_nodes.h"

namespace weft::sync {
namespace {

Result<SourceState> LoadExpectedState(mesh::Snapshot& snapshot, const Request& request) {
  auto state = LoadState(snapshot, request.source);
  if (state && state->serial != request.serial)
    return Fail(kSuperseded, "another pass has committed meanwhile");
  return state;
}

HistoryRecord HistoryOf(const Report& report, const Request& request) {
  HistoryRecord record{.time = request.clock.WallNow(),
                       .revision = report.revision,
                       .outcome = report.outcome,
                       .counts = report.counts,
                       .stages = BoundedStages(report.stages)};
  for (std::size_t i = 0; i < report.times.size(); ++i) {
    if (report.times[i] > Duration()) record.seconds[NamesOf(Phase{})[i]] = Seconds(report.times[i]);
  }
  if (report.error) {
    record.failure = Failure::Of(*report.error);
    return record;
  }
  record.blocked = report.state.items[OpenItem::Kind::kBlocked];
  record.invalid = report.state.items[OpenItem::Kind::kInvalid];
  if (!report.cycles.empty()) record.cycles = report.state.cycles;
  record.warnings = SampleOf(report.AllWarnings());
  return record;
}

class Pass {
 public:
  Pass(mesh::Store& store, source::Tree& tree, const Request& request)
      : store_(store),
        tree_(tree),
        request_(request),
        layout_(mesh::Path::Trusted(request.spec.partition), request.spec.ignore),
        report_{.revision = tree.revision()},
        timer_(request.clock, report_.times) {
    report_.times[static_cast<std::size_t>(Phase::kFetch)] = request.fetch_time;
    if (request.list_changes) report_.changes.emplace();
  }

  Result<Report> Plan() && {
    const auto snapshot = store_.Read();
    if (!snapshot) return Fail(snapshot);
    if (const auto looked = Look(**snapshot); !looked) return Fail(looked);
    const auto baseline = report_.state.baseline;
    if (const auto decided = survey_ ? Judge(**snapshot) : Result<>(); !decided) return Fail(decided);
    report_.state.baseline = baseline;
    return std::move(report_);
  }

  Result<Report> Run() && {
    {
      const auto snapshot = store_.Read();
      if (!snapshot) return Fail(snapshot);
      if (const auto looked = Look(**snapshot); !looked) return Fail(looked);
    }
    const bool recovers = report_.state.failure && !request_.revisit;
    if (!survey_ && !recovers) return std::move(report_);
    if (const auto committed = Commit(); !committed) return Fail(committed);
    return std::move(report_);
  }

 private:
  // Outside the transaction. Leaves no survey when there is nothing to do.
  Result<> Look(mesh::Snapshot& snapshot) {
    auto state = LoadExpectedState(snapshot, request_);
    if (!state) return Fail(state);
    report_.state = std::move(*state);
    auto stirrings = FindStirrings(snapshot, request_.source, report_.state, request_.confirm_prune);
    if (!stirrings) return Fail(stirrings);
    if (request_.list_items) {
      auto items = ItemShelves(snapshot, request_.source).All();
      if (!items) return Fail(items);
      report_.items = std::move(*items);
    }
    SetOutcome();
    if (report_.state.baseline == tree_.revision() && report_.state.rules == RulesOf(request_) &&
        !stirrings->Any()) {
      return {};
    }
    auto survey = TakeSurvey(snapshot, tree_, layout_, request_, report_.state, *stirrings);
    if (!survey) return Fail(survey);
    survey_ = std::move(*survey);
    touches_ = std::move(stirrings->touches);
    timer_.Finished(Phase::kRead);
    return {};
  }

  void SetOutcome() {
    report_.outcome = DecideOutcome({.invalid = report_.state.items[OpenItem::Kind::kInvalid].count,
                                     .blocked = report_.state.items[OpenItem::Kind::kBlocked].count,
                                     .changed = report_.counts.Changed()});
  }

  Result<> Judge(mesh::Snapshot& snapshot) {
    auto decision = Decide(snapshot, *survey_, layout_, request_, report_, timer_);
    if (!decision) return Fail(decision);
    decision_ = std::move(*decision);
    if (request_.list_items) report_.items.Replace(survey_->old_items, decision_->items);
    SetOutcome();
    return {};
  }

  Result<> Commit() {
    std::vector<std::string> locks{SourceLock(request_.source)};
    if (survey_) {
      for (const auto& [partition, tenure] : survey_->tenures)
        locks.push_back(mesh::PartitionLock(partition));
    }
    const auto begun = store_.Begin(locks, request_.stop);
    if (!begun) return Fail(begun);
    mesh::Transaction& transaction = **begun;
    const auto before = LoadExpectedState(transaction, request_);
    if (!before) return Fail(before);
    timer_.Finished(Phase::kCommit);

    mesh::Writer writer(transaction, request_.builtin, mesh::Writer::Role::kImport,
                        "source:" + request_.source.str(), request_.clock.WallNow());
    if (auto written = survey_ ? Write(transaction, writer) : Result<>(); !written) return written;

    SourceState& state = report_.state;
    state.outcome = report_.outcome;
    state.failure = request_.revisit ? before->failure : Failure();
    state.attempted = request_.revisit ? before->attempted : report_.revision;
    if (auto saved = SaveState(transaction, request_.source, state); !saved) return saved;
    if (report_.counts.Changed() > 0 || before->serial.empty() ||
        state.LastOutcome() != before->LastOutcome()) {
      if (auto kept = AppendHistory(transaction, request_.source, HistoryOf(report_, request_)); !kept)
        return kept;
    }
    if (auto going = CheckNotStopped(request_.stop); !going) return going;
    auto committed = writer.Commit();
    timer_.Finished(Phase::kCommit);
    return committed;
  }

  Result<> Write(mesh::Transaction& transaction, mesh::Writer& writer) {
    const resource::Key& source = request_.source;
    if (auto done = Judge(transaction); !done) return done;
    if (auto done = WriteNodes(transaction, writer, *decision_, request_, timer_); !done) return done;
    if (auto done =
            RecordTenures(transaction, writer, source, survey_->tenures, survey_->partitions, report_.state);
        !done)
      return done;
    if (auto done = mesh::ClearTouches(transaction, source, touches_); !done) return done;
    if (auto done = ReplaceItems(transaction, source, survey_->old_items, decision_->items); !done)
      return done;
    return Resample(transaction);
  }

  Result<> Resample(mesh::Transaction& transaction) {
    using enum OpenItem::Kind;
    for (const auto kind : {kBlocked, kInvalid, kPreserved, kPruneHeld}) {
      if (survey_->old_items.shelf(kind).empty() && decision_->items.shelf(kind).empty()) continue;
      const auto first = ItemShelves(transaction, request_.source).Scan(kind, resource::kSampleSize);
      if (!first) return Fail(first);
      std::vector<std::string> lines;
      for (const OpenItem& item : *first) lines.push_back(item.Describe());
      report_.state.items[kind].sample = SampleOf(lines).sample;
    }
    return {};
  }

  mesh::Store& store_;
  source::Tree& tree_;
  const Request& request_;
  source::Layout layout_;
  Report report_;
  PhaseTimer timer_;
  std::vector<mesh::Touch> touches_;
  std::optional<Survey> survey_;
  std::unique_ptr<Decision> decision_;
};

}  // namespace

Result<Report> RunPass(mesh::Store& store, source::Tree& tree, const Request& request) {
  return Pass(store, tree, request).Run();
}

Result<Report> PlanPass(mesh::Store& store, source::Tree& tree, const Request& request) {
  return Pass(store, tree, request).Plan();
}

bool MayBeCacheDamage(const Error& error) {
  return error.reason == source::kReadFailed || error.reason == source::kListingFailed;
}

Report FailedReport(mesh::Store& store, const Request& request, const source::Revision& attempted,
                    const Error& error) {
  Report report{.outcome = DecideOutcome({.failed = true}), .revision = attempted, .error = error};
  report.times[static_cast<std::size_t>(Phase::kFetch)] = request.fetch_time;
  // The store may be what failed, and the first error is the one to report.
  if (const auto snapshot = store.Read()) {
    report.state = LoadState(**snapshot, request.source).value_or(SourceState());
    if (request.list_items)
      report.items = ItemShelves(**snapshot, request.source).All().value_or(OpenItems());
  }
  return report;
}

Result<> RecordFailure(mesh::Store& store, const Request& request, const Report& report) {
  const auto mark = [&](SourceState& state) {
    const Failure failure = Failure::Of(*report.error);
    const auto& attempted = report.revision.empty() ? state.attempted : report.revision;
    const bool news = state.failure != failure || state.attempted != attempted;
    state.failure = failure;
    state.attempted = attempted;
    if (state.serial.empty()) state.manager = request.manager;
    return news;
  };
  if (SourceState known = report.state; !mark(known)) return {};

  const auto transaction = store.Begin(std::array{SourceLock(request.source)}, request.stop);
  if (!transaction) return Fail(transaction);
  auto state = LoadExpectedState(**transaction, request);
  if (!state) return Fail(state);
  if (!state->failure) {
    if (auto kept = AppendHistory(**transaction, request.source, HistoryOf(report, request)); !kept)
      return kept;
  }
  mark(*state);
  if (auto saved = SaveState(**transaction, request.source, *state); !saved) return saved;
  return (*transaction)->Commit({});
}

}  // namespace weft::sync
