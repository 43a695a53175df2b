#include "cli/run_actions.h"

#include <CLI/CLI.hpp>
#include <set>

#include "action/reconciler.h"
#include "mesh/mesh.h"

namespace weft::cli {
namespace {

template <class T>
T FlagValue(const char* flag, Result<T> parsed) {
  if (!parsed) throw CLI::ValidationError(flag, parsed.error().message);
  return std::move(*parsed);
}

}  // namespace

void AddActionFlags(CLI::App& command, ActionFlags& flags) {
  using Texts = std::vector<std::string>;
  constexpr const char* kGroup = "Actions";
  command
      .add_option_function<Texts>(
          "--grant",
          [&flags](const Texts& pairs) { flags.grants = FlagValue("--grant", action::Grants::Parse(pairs)); },
          "Let actions in the namespace FROM change the namespace TO; repeatable, and none by default")
      ->type_name("FROM=TO")
      ->allow_extra_args(false)
      ->group(kGroup);
  command
      .add_option_function<Texts>(
          "--record-home",
          [&flags](const Texts& texts) {
            std::set<mesh::Path> homes;
            for (const auto& text : texts) homes.insert(FlagValue("--record-home", mesh::Path::Parse(text)));
            flags.resolver.homes.assign(homes.begin(), homes.end());
          },
          "Where a bare record id is looked up; repeatable")
      ->type_name("PATH")
      ->default_str(flags.resolver.homes.front().str())
      ->allow_extra_args(false)
      ->group(kGroup);
  AddDurationFlag(command, "--index-grace", flags.resolver.grace,
                  "How long an action waits for a record that is not listed; 0s with --once")
      ->each([&flags](const std::string&) { flags.grace_given = true; })
      ->group(kGroup);
  command.add_option("--action-workers", flags.workers, "Threads that run actions")
      ->check(CLI::Range(1, 256))
      ->capture_default_str()
      ->group(kGroup);
}

std::unique_ptr<resource::Reconciler> MakeActionReconciler(const ActionFlags& flags, const Runtime& runtime,
                                                           resource::Feed& actions,
                                                           sync::SourceProgress& progress,
                                                           std::optional<kube::Client> cluster,
                                                           const resource::Wake& wake) {
  const action::RecordSources records{.store = runtime.store,
                                      .index = runtime.mesh,
                                      .reader = runtime.mesh,
                                      .changes = runtime.changes,
                                      .progress = progress};
  return std::make_unique<action::ActionReconciler>(
      actions, records, action::Options{flags.resolver, flags.grants, std::move(cluster)}, runtime.clock,
      runtime.metrics, wake);
}

ActionTally TallyActions(const resource::Feed& actions) {
  ActionTally tally;
  for (const resource::Key& key : actions.Keys()) {
    const auto action = actions.Find(key);
    if (!action) continue;
    const resource::Phase phase = resource::PhaseOf(*action);
    tally.all_finished = tally.all_finished && IsFinished(phase);
    tally.any_failed = tally.any_failed || phase == resource::Phase::kFailed;
  }
  return tally;
}

}  // namespace weft::cli
