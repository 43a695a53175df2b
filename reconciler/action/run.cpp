#include "action/run.h"

#include <fmt/format.h>

#include <algorithm>

#include "action/workload.h"
#include "base/time_text.h"

namespace weft::action {
namespace {

using resource::Phase;

constexpr Reason kProgressing{"Progressing"};
constexpr Reason kCompleted{"Completed"};
constexpr Reason kDryRun{"DryRun"};

LedgerEntry EntryFor(const resource::Manifest& manifest, std::optional<LedgerEntry> stored) {
  if (stored && stored->uid == manifest.uid) return std::move(*stored);
  return {.uid = manifest.uid, .status = resource::ReadInstanceActionStatus(manifest.status.get())};
}

std::string DryRunMessage(const Prepared& prepared) {
  const auto count = [&](resource::PlannedObject::Change change) {
    return std::ranges::count(prepared.objects, change, &resource::PlannedObject::change);
  };
  using enum resource::PlannedObject::Change;
  if (!prepared.rendered_only.empty()) {
    return fmt::format("rendered {}; nothing was changed\nthe cluster was not asked: {}",
                       Counted(std::ssize(prepared.objects), "object"), prepared.rendered_only);
  }
  return fmt::format("would create {}, update {} and delete {}; nothing was changed", count(kCreate),
                     count(kUpdate), count(kDelete));
}

}  // namespace

Run::Run(Services& services, const resource::Manifest& manifest, std::optional<LedgerEntry> stored)
    : services_(services), unsaved_(!stored || stored->uid != manifest.uid), reporter_(services) {
  entry_ = EntryFor(manifest, std::move(stored));
  reporter_.ResumeAt(status_.phase);
  const WallTime now = services.clock.WallNow();
  if (unsaved_) Begin(manifest);
  since_ = services.clock.Now() - std::max(now - status_.accepted.value_or(now), {});
  if (entry_.plan) services.queue.Resume(manifest.key, entry_.plan->workload);
}

// For an action that the ledger does not know.
void Run::Begin(const resource::Manifest& manifest) {
  entry_.coverage = services_.feed.Coverage(manifest.key.ns).value_or("");
  if (IsFinished(status_.phase)) return;
  if (!status_.accepted) {
    status_.accepted = services_.clock.WallNow();
    status_.observed_generation = manifest.generation;
    status_.request = resource::ReadActionRequest(manifest);
  }
  if (status_.phase == Phase::kRunning) {
    return Enter(Phase::kFailed, {kPlanLost,
                                  "it had started, but the store no longer has its plan: the store was "
                                  "replaced, or the action was deleted and put back"});
  }
  auto spec = resource::ReadInstanceActionSpec(manifest);
  if (!spec) return Enter(Phase::kRefused, spec.error());
  entry_.timeout = spec->timeout;
  if (!spec->dry_run) services_.queue.Join(manifest.key, manifest.created, spec->deployment);
  preparation_.emplace(services_, manifest.key, manifest.uid, std::move(*spec));
}

resource::Next Run::Advance(const resource::Manifest& manifest, const std::stop_token& stop) {
  Result<std::optional<Waiting>> waiting;
  if (status_.phase == Phase::kPending) waiting = Prepare(manifest, stop);
  if (status_.phase == Phase::kRunning) waiting = Execute(manifest, stop);
  if (stop.stop_requested()) return resource::Pending{};
  if (!waiting) return resource::Retry{waiting.error()};
  if (const auto saved = Checkpoint(manifest, stop); !saved) return resource::Retry{saved.error()};
  if (IsFinished(status_.phase)) return resource::Done{};
  // With nothing to wait for, it was deleted between two steps, and the feed wakes it for that.
  if (!*waiting) return resource::Pending{};
  return resource::RunAfter{DelayFor(**waiting)};
}

std::optional<Waiting> Run::Prepare(const resource::Manifest& manifest, const std::stop_token& stop) {
  const auto not_after = preparation_->spec().not_after;
  if (manifest.generation != status_.observed_generation) {
    Enter(Phase::kRefused, {kSpecChanged, "its spec was edited before it started"});
  } else if (not_after && services_.clock.WallNow() >= *not_after) {
    Enter(Phase::kRefused, {kExpired, "it had not started by its notAfter, " + FormatTime(*not_after)});
  } else if (Overdue()) {
    TimeOut();
  } else {
    auto attempt = preparation_->Advance(stop);
    status_.record = preparation_->used();
    status_.workload = preparation_->workload();
    if (auto* waiting = std::get_if<Waiting>(&attempt)) return Wait(std::move(*waiting));
    if (auto* prepared = std::get_if<Prepared>(&attempt)) Start(std::move(*prepared));
    if (const auto* refusal = std::get_if<Error>(&attempt)) Enter(Phase::kRefused, *refusal);
  }
  return std::nullopt;
}

void Run::Start(Prepared prepared) {
  status_.plan = prepared.objects;
  status_.image = prepared.plan.image;
  status_.previous_image = prepared.plan.previous_image;
  if (preparation_->spec().dry_run) return Enter(Phase::kSucceeded, {kDryRun, DryRunMessage(prepared)});
  status_.steps.clear();
  for (const Step& step : prepared.plan.steps) status_.steps.push_back({.name = step.Name()});
  entry_.plan = std::move(prepared.plan);
  Enter(Phase::kRunning, {kProgressing, "starting"});
}

Result<std::optional<Waiting>> Run::Execute(const resource::Manifest& manifest, const std::stop_token& stop) {
  // The operator may have been started again with less authority.
  auto allowed = services_.grants.Check(manifest.key.ns, entry_.plan->workload.ns);
  if (!services_.cluster) allowed = Fail(kNoCluster, "no cluster is configured any more");

  while (status_.phase == Phase::kRunning && !stop.stop_requested() && StillWanted(manifest)) {
    const auto next =
        std::ranges::find(status_.steps, std::optional<WallTime>(), &resource::StepTimes::finished);
    if (next == status_.steps.end()) {
      Enter(Phase::kSucceeded, {kCompleted, entry_.plan->outcome});
    } else if (!allowed) {
      Enter(Phase::kFailed, {allowed.error().reason, next->name + ": " + allowed.error().message});
    } else if (!next->started) {
      next->started = services_.clock.WallNow();
      Enter(Phase::kRunning, {kProgressing, next->name});
    } else if (unsaved_) {
      if (const auto saved = Checkpoint(manifest, stop); !saved) return Fail(saved);
    } else if (auto waiting = Perform(entry_.plan->steps.at(next - status_.steps.begin()), *next, stop)) {
      return waiting;
    }
  }
  return std::nullopt;
}

// Past its timeout an action changes nothing more, but it still takes a last look at what it was waiting for.
std::optional<Waiting> Run::Perform(const Step& step, resource::StepTimes& times,
                                    const std::stop_token& stop) {
  if (step.Writes() && Overdue()) {
    TimeOut();
    return std::nullopt;
  }
  const auto lag = Workload(*services_.cluster, entry_.plan->workload, stop).Perform(step);
  if (lag && !*lag) {
    times.finished = services_.clock.WallNow();
    return std::nullopt;
  }
  const Error why{lag ? kProgressing : lag.error().reason,
                  step.Name() + ": " + (lag ? **lag : lag.error().message)};
  if (!lag && !IsPassing(why)) {
    Enter(Phase::kFailed, why);
    return std::nullopt;
  }
  const Waiting waiting = Wait({lag ? Waiting::Kind::kPolled : Waiting::Kind::kFault, why});
  if (!Overdue()) return waiting;
  TimeOut();
  return std::nullopt;
}

bool Run::StillWanted(const resource::Manifest& manifest) const {
  const auto now = services_.feed.Find(manifest.key);
  return now && now->uid == manifest.uid && !now->deleting;
}

Waiting Run::Wait(Waiting waiting) {
  status_.reason = waiting.why.reason.name();
  status_.message = waiting.why.message;
  fault_ = waiting.kind == Waiting::Kind::kFault ? std::optional(waiting.why.reason) : std::nullopt;
  return waiting;
}

Duration Run::DelayFor(const Waiting& waiting) const {
  using namespace std::chrono_literals;
  const Instant now = services_.clock.Now();
  Duration delay = since_ + entry_.timeout - now;
  if (waiting.until) delay = std::min(delay, *waiting.until - now);
  if (waiting.kind != Waiting::Kind::kWoken) {
    delay = std::min(delay, std::clamp<Duration>((now - since_) / 8, 200ms, 5s));
  }
  if (preparation_ && preparation_->spec().not_after) {
    // Bounded first: a far notAfter does not fit into a Duration.
    const auto left = *preparation_->spec().not_after - services_.clock.WallNow();
    if (left < std::chrono::ceil<std::chrono::microseconds>(delay)) delay = left;
  }
  return std::max(delay, Duration::zero());
}

void Run::TimeOut() {
  const std::string doing = status_.message.empty() ? "" : ": " + status_.message;
  Enter(Phase::kFailed,
        {fault_.value_or(kTimeout), "timed out after " + FormatDuration(entry_.timeout) + doing});
}

void Run::Enter(Phase phase, const Error& why) {
  status_.phase = phase;
  status_.reason = why.reason.name();
  status_.message = why.message;
  fault_.reset();
  preparation_.reset();
  unsaved_ = true;
  if (!IsFinished(phase)) return;
  status_.finished = services_.clock.WallNow();
  entry_.plan.reset();
}

Result<> Run::Checkpoint(const resource::Manifest& manifest, const std::stop_token& stop) {
  if (unsaved_ && status_.phase != Phase::kPending) {
    auto saved = services_.ledger.Save(manifest.key, entry_, stop);
    if (!saved) return Fail(saved);
    entry_ = std::move(*saved);
    unsaved_ = false;
  }
  if (IsFinished(status_.phase)) services_.queue.Leave(manifest.key);
  return reporter_.Report(manifest, status_);
}

}  // namespace weft::action
