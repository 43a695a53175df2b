#include "sync/source_run.h"

#include <nlohmann/json.hpp>

#include "base/memory.h"
#include "sync/pass.h"
#include "sync/pass_log.h"
#include "sync/scope.h"

namespace weft::sync {
namespace {

// A fetch that is quicker than this costs no status write of its own.
constexpr Duration kQuietFetch = std::chrono::seconds(2);

constexpr std::int64_t kLargePass = 1000;

std::string AnnotationOf(const resource::Manifest& manifest, std::string_view name) {
  const auto found = manifest.annotations.find(name);
  return found == manifest.annotations.end() ? std::string() : std::string(Trim(found->second));
}

// The repository answered, and it is this revision that cannot be read: the next commit may mend that.
bool NextCommitMayHelp(const Error& error) {
  return error.reason == source::kPathNotFound || error.reason == source::kTooManyFiles;
}

}  // namespace

SourceRun::SourceRun(const SourceWorld& world, SourceTracker& tracker, Waker& waker,
                     source::FetchPool& fetches, const resource::Manifest& manifest)
    : world_(world),
      tracker_(tracker),
      waker_(waker),
      fetches_(fetches),
      uid_(manifest.uid),
      location_{.source = manifest.key} {
  const auto status = resource::ReadSyncSourceStatus(manifest.status.get());
  const auto* ready = ReadyCondition(status);
  const bool had_pass = ready && ready->reason != "Progressing";
  settled_generation_ = had_pass ? status.observed_generation : 0;
  handled_request_ = status.last_handled_reconcile_at;
}

resource::Next SourceRun::Step(const resource::Manifest& manifest, const std::stop_token& stop) {
  auto spec = resource::ReadSyncSourceSpec(manifest);
  if (!spec) return Halt(manifest, spec.error());
  location_.spec = std::move(*spec);
  const bool deletes = location_.spec.deletion_policy == resource::DeletionPolicy::kDelete;
  if (deletes != manifest.has_finalizer) {
    if (const auto set = world_.feed.SetFinalizer(manifest, deletes); !set)
      return resource::Retry{set.error()};
  }
  if (location_.spec.suspend) return Halt(manifest, std::nullopt);
  if (const auto allowed = world_.repositories.Check(location_.spec); !allowed)
    return Halt(manifest, allowed.error());

  const auto& directory = location_.spec.directory;
  world_.watch_folder(manifest.key,
                      directory.empty() ? std::nullopt : std::optional(directory / location_.spec.path));
  return Advance(manifest, stop);
}

resource::Next SourceRun::Halt(const resource::Manifest& manifest, const std::optional<Error>& stalled) {
  fetch_.reset();
  failure_.reset();
  due_ = {};
  world_.watch_folder(manifest.key, std::nullopt);
  tracker_.Halted(manifest.key, stalled);
  auto state = LoadState(world_.store, manifest.key);
  if (state) state_ = std::move(*state);
  const auto published = Publish(manifest, {.stalled = stalled, .suspended = !stalled});
  if (!published) return resource::Retry{published.error()};
  if (!state) return resource::Retry{state.error()};
  if (stalled) return resource::Stalled{*stalled};
  return resource::Done{};
}

resource::Next SourceRun::Advance(const resource::Manifest& manifest, const std::stop_token& stop) {
  const resource::Key& key = manifest.key;
  const bool stirred = tracker_.TakeStirred(key);
  if (fetch_ && fetched_generation_ != manifest.generation) {
    fetch_.reset();
    due_ = {};
  }
  // A change that came just as the last fetch started has had its request answered, though not by a pass of
  // its own.
  const bool unseen =
      manifest.generation != fetched_generation_ || manifest.annotations != fetched_annotations_;
  if (!fetch_ && (unseen || tracker_.Requested(key) || world_.clock.Now() >= due_))
    StartFetch(manifest, stop);

  const bool fetched = fetch_ && fetch_->result.wait_for(Duration()) == std::future_status::ready;
  if (fetched) FinishFetch(manifest, stop);
  // Open items close without the network, whether it is slow, down, or has not been asked.
  Result<> revisited;
  if (fetched ? failure_.has_value() : stirred) revisited = Revisit(manifest, stop);
  if (stop.stop_requested()) return resource::Done{};
  if (!revisited && !fetch_ && !failure_) due_ = {};
  waker_.Listen(key, state_);

  const bool progressing = settled_generation_ != manifest.generation;
  const Duration quiet_for =
      fetch_ && progressing ? fetch_->started + kQuietFetch - world_.clock.Now() : Duration();
  const auto published = Publish(manifest, {.progressing = progressing, .quiet = quiet_for > Duration()});
  if (quiet_for > Duration()) return resource::RunAfter{quiet_for};
  if (fetch_) return resource::Pending{};
  if (tracker_.Requested(key)) world_.wake(key);
  return published ? WhenNext() : resource::Retry{published.error()};
}

resource::Next SourceRun::WhenNext() const {
  if (!failure_) return resource::RunAfter{std::max(due_ - world_.clock.Now(), Duration())};
  // Backing off must not make a source slower to see the commit that mends it.
  const Duration interval = location_.spec.interval;
  if (NextCommitMayHelp(*failure_) && interval < std::chrono::minutes(1)) return resource::RunAfter{interval};
  return resource::Retry{*failure_};
}

Result<> SourceRun::Prepare() {
  auto state = LoadState(world_.store, location_.source);
  if (!state) return Fail(state);
  state_ = std::move(*state);
  if (failure_) state_.failure = Failure::Of(*failure_);

  const auto& name = location_.spec.secret;
  auto secret = name ? world_.secrets.Get({location_.source.ns, *name}) : std::optional(resource::Secret());
  if (!secret) return Fail(secret, "cannot read the Secret " + Quoted(*name));
  if (!*secret) {
    return Fail(kSecretNotFound,
                "there is no Secret " + Quoted(*name) + " in the namespace " + location_.source.ns);
  }
  location_.credentials = std::move(**secret);
  return {};
}

void SourceRun::StartFetch(const resource::Manifest& manifest, const std::stop_token& stop) {
  const bool urgent = tracker_.Requested(manifest.key);
  location_.expect_change = urgent && due_ != Instant();
  tracker_.Started(manifest.key);
  const auto prepared = Prepare();
  const auto promise = std::make_shared<std::promise<Fetched>>();
  fetched_generation_ = manifest.generation;
  fetched_annotations_ = manifest.annotations;
  fetch_ = Fetch{.requested_at = AnnotationOf(manifest, resource::kRequestedAtAnnotation),
                 .serial = state_.serial,
                 .started = world_.clock.Now(),
                 .result = promise->get_future()};
  if (!prepared) return promise->set_value({Fail(prepared)});

  const auto fetch = [&world = world_, location = location_, promise](const std::stop_token& cancelled) {
    const Instant start = world.clock.Now();
    auto tree = world.repositories.Fetch(location, cancelled);
    promise->set_value({std::move(tree), world.clock.Now() - start});
  };
  if (source::IsLocal(location_.spec)) return fetch(stop);
  fetch_->job = fetches_.Submit(
      [fetch, &world = world_, key = manifest.key](const std::stop_token& cancelled) {
        fetch(cancelled);
        if (!cancelled.stop_requested()) world.wake(key);
      },
      urgent, source::ServerOf(location_.spec.url));
}

Request SourceRun::RequestFor(const resource::Manifest& manifest, const std::stop_token& stop) const {
  return {.source = manifest.key,
          .spec = location_.spec,
          .builtin = world_.builtin,
          .clock = world_.clock,
          .manager = world_.feed.Coverage(manifest.key.ns).value_or(""),
          .confirm_prune = AnnotationOf(manifest, resource::kConfirmPruneAnnotation),
          .max_files = world_.repositories.max_files(),
          .serial = state_.serial,
          .stop = stop};
}

void SourceRun::FinishFetch(const resource::Manifest& manifest, const std::stop_token& stop) {
  Fetch fetch = std::move(*std::exchange(fetch_, std::nullopt));
  const auto [tree, took] = fetch.result.get();
  Request request = RequestFor(manifest, stop);
  request.serial = fetch.serial;
  request.fetch_time = took;

  const auto report = tree ? RunPass(world_.store, **tree, request) : Fail(tree);
  due_ = {};
  if (stop.stop_requested() || (!report && report.error().reason == kSuperseded)) return;
  settled_generation_ = fetched_generation_;
  if (!fetch.requested_at.empty()) handled_request_ = fetch.requested_at;

  if (report) {
    failure_.reset();
    due_ = world_.clock.Now() + location_.spec.interval;
    Accept(*report);
    return tracker_.Finished(manifest.key, report->revision);
  }
  failure_ = report.error();
  if (tree && MayBeCacheDamage(*failure_)) world_.repositories.Distrust(location_);
  const Report failed = FailedReport(world_.store, request, tree ? (*tree)->revision() : "", *failure_);
  // If the store cannot take this either, status still says it, and the next attempt records it.
  std::ignore = RecordFailure(world_.store, request, failed);
  CountPass(world_.metrics, manifest.key, failed);
  state_.failure = Failure::Of(*failure_);
  if (tree) state_.attempted = failed.revision;
  tracker_.Finished(manifest.key, Fail(report));
}

Result<> SourceRun::Revisit(const resource::Manifest& manifest, const std::stop_token& stop) {
  Request request = RequestFor(manifest, stop);
  request.revisit = true;
  // The baseline's files mean something else under a new spec; the pass that follows the fetch deals with
  // that.
  if (state_.rules != RulesOf(request) || settled_generation_ != manifest.generation) return {};
  {
    const auto snapshot = world_.store.Read();
    const auto stirrings =
        snapshot ? FindStirrings(**snapshot, manifest.key, state_, request.confirm_prune) : Fail(snapshot);
    if (!stirrings) return Fail(stirrings);
    if (!stirrings->Any()) return {};
  }
  const auto tree = world_.repositories.Reopen(location_, state_.baseline, stop);
  if (!tree) return Fail(tree);
  if (!*tree) return Fail(kSuperseded, "the baseline is no longer at hand");
  const auto report = RunPass(world_.store, **tree, request);
  if (!report) return Fail(report);
  if (fetch_ && fetch_->serial == request.serial) fetch_->serial = report->state.serial;
  Accept(*report);
  return {};
}

void SourceRun::Accept(const Report& report) {
  state_ = report.state;
  world_.repositories.Pin(location_, state_.baseline);
  LogPass(location_.source, report);
  if (report.counts.Changed() + report.counts.unchanged >= kLargePass || !report.newly_missing.empty())
    ReturnFreedMemory();
  if (failure_) {
    state_.failure = Failure::Of(*failure_);
  } else {
    CountPass(world_.metrics, location_.source, report);
  }
}

Result<> SourceRun::Publish(const resource::Manifest& manifest, const Situation& situation) {
  const auto before = resource::ReadSyncSourceStatus(manifest.status.get());
  auto status = StatusOf(state_, situation);
  status.observed_generation = manifest.generation;
  status.last_handled_reconcile_at = handled_request_;
  resource::StampConditions(status.conditions, before.conditions, manifest.generation,
                            world_.clock.WallNow());

  const resource::Condition& ready = *ReadyCondition(status);
  world_.metrics.For<metrics::ImportMetrics>().SetStanding(
      {manifest.key.ns, manifest.key.name}, {.ready = ready.status,
                                             .reason = ready.reason,
                                             .suspended = situation.suspended,
                                             .baseline_held = static_cast<bool>(state_.failure),
                                             .nodes = status.nodes,
                                             .blocked = status.blocked.count,
                                             .invalid = status.invalid.count,
                                             .preserved = status.preserved.count,
                                             .prune_held = status.prune_held.count,
                                             .stages = status.stages,
                                             .interval = location_.spec.interval});
  if (situation.quiet || status == before) return {};
  if (auto written = world_.feed.WriteStatus(manifest, status); !written) return written;
  for (const resource::Event& event : Transitions(before, status)) world_.feed.Emit(manifest, event);
  return {};
}

}  // namespace weft::sync
