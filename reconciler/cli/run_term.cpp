#include "cli/run_term.h"

#include "base/pause.h"

namespace weft::cli {

Term::Term(const Runtime& runtime, const Feeds& feeds, source::Repositories& repositories, int workers,
           const ActionFlags& action_flags, std::optional<kube::Client> cluster)
    : store_(runtime.store),
      action_feed_(feeds.actions),
      source_loop_("syncsource", workers, runtime.clock, runtime.metrics.For<metrics::LoopMetrics>()),
      action_loop_("instanceaction", action_flags.workers, runtime.clock,
                   runtime.metrics.For<metrics::LoopMetrics>()),
      sources_(
          {.clock = runtime.clock,
           .metrics = runtime.metrics,
           .builtin = runtime.builtin_types,
           .store = runtime.store,
           .changes = runtime.changes,
           .feed = feeds.sources,
           .secrets = feeds.secrets,
           .repositories = repositories,
           .wake = source_loop_.Waker(),
           .watch_folder = [this](const auto& key, const auto& folder) { folders_.Watch(key, folder); }}),
      folders_([this](const resource::Key& key) { RequestPass(key); }),
      actions_(MakeActionReconciler(action_flags, runtime, feeds.actions, sources_.tracker(),
                                    std::move(cluster), action_loop_.Waker())),
      source_workers_(source_loop_.Start(sources_)),
      action_workers_(action_loop_.Start(*actions_)) {}

Term::~Term() {
  source_workers_.RequestStop();
  action_workers_.RequestStop();
}

bool Term::AwaitRest(const std::stop_token& stop) {
  while (Pause(std::chrono::milliseconds(2), stop)) {
    const auto before = std::pair(source_loop_.activity(), action_loop_.activity());
    if (!before.first.idle() || !before.second.idle() || sources_.tracker().AnyWorking()) continue;
    const bool finished = TallyActions(action_feed_).all_finished;
    if (finished && before == std::pair(source_loop_.activity(), action_loop_.activity())) return true;
  }
  return false;
}

Result<> Term::Settle(const std::stop_token& stop) {
  // The change feed may trail the last commit, so every source looks for itself until a round writes nothing.
  for (std::optional<mesh::Position> last; AwaitRest(stop); sources_.tracker().StirAll()) {
    const auto snapshot = store_.Read();
    const auto head = snapshot ? (*snapshot)->Head() : Fail(snapshot);
    if (!head) return Fail(head);
    if (std::exchange(last, *head) == *head) return {};
  }
  return Fail(kCancelled, "stopped before everything had settled");
}

}  // namespace weft::cli
