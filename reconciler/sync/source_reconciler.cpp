#include "sync/source_reconciler.h"

#include "base/log.h"
#include "sync/pass_log.h"
#include "sync/removal.h"
#include "sync/source_run.h"

namespace weft::sync {
namespace {

// No resource can have this name. Its turn in the queue looks for sources that were deleted while we were
// down.
const resource::Key kMissingSources{"", "(missing sources)"};

}  // namespace

SourceReconciler::SourceReconciler(SourceWorld world)
    : world_(std::move(world)),
      tracker_(world_.wake),
      waker_(world_.changes, tracker_),
      on_change_(world_.feed.OnChange([this](const resource::Key& key) { tracker_.Changed(key); })) {
  world_.wake(kMissingSources);
  for (const resource::Key& key : world_.feed.Keys()) tracker_.Changed(key);
}

SourceReconciler::~SourceReconciler() {
  // Another replica reports these from now on.
  for (const auto& [key, run] : runs_)
    world_.metrics.For<metrics::ImportMetrics>().Forget({key.ns, key.name});
}

resource::Next SourceReconciler::Reconcile(const resource::Key& key, std::stop_token stop) {
  if (key == kMissingSources) return QueueMissing();
  const auto manifest = world_.feed.Find(key);
  if (manifest && manifest->deleting) return Finalize(*manifest, stop);
  if (manifest) return RunOf(*manifest).Step(*manifest, stop);

  Drop(key);
  if (!world_.feed.Complete()) return resource::Done{};
  if (const auto orphaned = Orphan(key, stop); !orphaned) return resource::Retry{orphaned.error()};
  return resource::Done{};
}

resource::Next SourceReconciler::QueueMissing() {
  if (!world_.feed.Complete()) return resource::RunAfter{std::chrono::seconds(2)};
  const auto snapshot = world_.store.Read();
  const auto states = snapshot ? LoadAllStates(**snapshot) : Fail(snapshot);
  if (!states) return resource::Retry{states.error()};
  for (const auto& [key, state] : *states) {
    if (world_.feed.Coverage(key.ns) == state.manager && !world_.feed.Find(key)) world_.wake(key);
  }
  return resource::Done{};
}

SourceRun& SourceReconciler::RunOf(const resource::Manifest& manifest) {
  const std::scoped_lock lock(mutex_);
  auto& run = runs_[manifest.key];
  if (!run || run->uid() != manifest.uid) {
    run = std::make_unique<SourceRun>(world_, tracker_, waker_, fetches_, manifest);
  }
  return *run;
}

resource::Next SourceReconciler::Finalize(const resource::Manifest& manifest, const std::stop_token& stop) {
  Drop(manifest.key);
  const auto finalize = [&]() -> Result<> {
    const auto spec = resource::ReadSyncSourceSpec(manifest);
    const auto state = LoadState(world_.store, manifest.key);
    if (!state) return Fail(state);
    // Suspended means "touch nothing", and a spec that cannot be read asks for nothing.
    if (spec && !spec->suspend && spec->deletion_policy == resource::DeletionPolicy::kDelete &&
        !state->owned.empty()) {
      const auto report = PruneEverything(world_.store, {.source = manifest.key,
                                                         .spec = *spec,
                                                         .builtin = world_.builtin,
                                                         .clock = world_.clock,
                                                         .manager = state->manager,
                                                         .serial = state->serial,
                                                         .stop = stop});
      if (!report) return Fail(report);
      LogPass(manifest.key, *report);
    }
    if (auto orphaned = Orphan(manifest.key, stop); !orphaned) return orphaned;
    return manifest.has_finalizer ? world_.feed.SetFinalizer(manifest, false) : Result<>();
  };
  if (const auto done = finalize(); !done) return resource::Retry{done.error()};
  return resource::Done{};
}

Result<> SourceReconciler::Orphan(const resource::Key& key, const std::stop_token& stop) {
  const auto manager = world_.feed.Coverage(key.ns);
  const auto forgotten = manager ? Forget(world_.store, key, manager, stop) : false;
  if (!forgotten) return Fail(forgotten);
  if (!*forgotten) return {};
  world_.repositories.Release(key);
  log::Info("source removed", {{"source", key.str()}});
  return {};
}

void SourceReconciler::Drop(const resource::Key& key) {
  {
    const std::scoped_lock lock(mutex_);
    runs_.erase(key);
  }
  waker_.Listen(key, {});
  world_.watch_folder(key, std::nullopt);
  world_.metrics.For<metrics::ImportMetrics>().Forget({key.ns, key.name});
  tracker_.Gone(key);
}

Result<> RequestPassThroughStore(mesh::Store& store, const resource::Key& source, std::stop_token stop) {
  const auto transaction = store.Begin({}, std::move(stop));
  if (!transaction) return Fail(transaction);
  return (*transaction)->Commit({.notices = {{mesh::Notice::Kind::kPassRequested, source.str()}}});
}

}  // namespace weft::sync
