#include "action/reconciler.h"

namespace weft::action {

ActionReconciler::ActionReconciler(resource::Feed& feed, const RecordSources& records, Options options,
                                   const Clock& clock, const metrics::Registry& metrics,
                                   const resource::Wake& wake)
    : wake_(wake),
      services_{.clock = clock,
                .feed = feed,
                .cluster = std::move(options.cluster),
                .grants = std::move(options.grants),
                .metrics = metrics.For<metrics::ActionMetrics>(),
                .refusals = metrics.For<metrics::RefusalMetrics>(),
                .ledger = Ledger(records.store),
                .resolver = Resolver(records, std::move(options.resolver), clock,
                                     metrics.For<metrics::ActionMetrics>(), wake),
                .queue = WorkloadQueue(wake)},
      on_change_(feed.OnChange([this](const resource::Key& key) { Arrive(key); })) {
  for (const resource::Key& key : feed.Keys()) Arrive(key);
  // Even with no action listed, one reconcile has to come and clear out those deleted while nobody looked.
  wake_({});
}

void ActionReconciler::Arrive(const resource::Key& key) {
  {
    const std::scoped_lock lock(mutex_);
    arrivals_.push_back(key);
  }
  wake_(key);
}

resource::Next ActionReconciler::Reconcile(const resource::Key& key, std::stop_token stop) {
  if (const auto lined_up = LineUpArrivals(); !lined_up) return resource::Retry{lined_up.error()};
  const auto manifest = services_.feed.Find(key);
  if (!manifest || manifest->deleting) {
    Drop(key);
    const auto forgotten = manifest ? Result<>() : Forget(key, stop);
    if (!forgotten) return resource::Retry{forgotten.error()};
    return resource::Done{};
  }
  const auto run = RunOf(*manifest);
  if (!run) return resource::Retry{run.error()};
  resource::Next next = (*run)->Advance(*manifest, stop);
  if (std::holds_alternative<resource::Done>(next)) Drop(key);
  return next;
}

// Workers race, so an action must find every older one in the queue, whether or not a worker has had it yet.
Result<> ActionReconciler::LineUpArrivals() {
  const std::scoped_lock lining_up(lining_up_);
  if (!recovered_) {
    if (const auto recovered = Recover(); !recovered) return recovered;
    recovered_ = true;
  }
  std::vector<resource::Key> arrivals;
  {
    const std::scoped_lock lock(mutex_);
    arrivals.swap(arrivals_);
  }
  for (const resource::Key& key : arrivals) {
    const auto manifest = services_.feed.Find(key);
    if (!manifest || IsFinished(resource::PhaseOf(*manifest))) continue;
    const auto request = resource::ReadActionRequest(*manifest);
    if (!request.dry_run) services_.queue.Join(key, manifest->created, request.deployment);
  }
  return {};
}

// Actions that were running get their workloads back before any other can start.
Result<> ActionReconciler::Recover() {
  const auto entries = services_.ledger.All();
  if (!entries) return Fail(entries);
  for (const auto& [key, entry] : *entries) {
    const auto manifest = services_.feed.Find(key);
    if (manifest && manifest->uid == entry.uid && entry.plan)
      services_.queue.Resume(key, entry.plan->workload);
    if (!manifest || entry.plan) wake_(key);
  }
  return {};
}

Result<Run*> ActionReconciler::RunOf(const resource::Manifest& manifest) {
  Run* run = nullptr;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = runs_.find(manifest.key); found != runs_.end()) run = found->second.get();
  }
  if (run && run->uid() == manifest.uid) return run;
  if (run) Drop(manifest.key);
  auto stored = services_.ledger.Find(manifest.key);
  if (!stored) return Fail(stored);
  auto made = std::make_unique<Run>(services_, manifest, std::move(*stored));
  const std::scoped_lock lock(mutex_);
  return (runs_[manifest.key] = std::move(made)).get();
}

void ActionReconciler::Drop(const resource::Key& key) {
  services_.queue.Leave(key);
  std::unique_lock lock(mutex_);
  const auto run = runs_.extract(key);
  lock.unlock();
}

// The store may be shared with operators that list other actions, whose entries must stay.
Result<> ActionReconciler::Forget(const resource::Key& key, const std::stop_token& stop) const {
  if (!services_.feed.Complete()) return {};
  const auto entry = services_.ledger.Find(key);
  if (!entry) return Fail(entry);
  if (!*entry || (*entry)->coverage != services_.feed.Coverage(key.ns)) return {};
  return services_.ledger.Erase(key, stop);
}

}  // namespace weft::action
