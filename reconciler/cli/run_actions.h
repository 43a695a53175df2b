#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "action/grants.h"
#include "action/resolver.h"
#include "cli/command.h"
#include "cli/runtime.h"
#include "kube/client.h"
#include "resource/reconciler.h"
#include "sync/progress.h"

namespace weft::cli {

// Checked as they are parsed.
struct ActionFlags {
  action::Grants grants;
  action::ResolverOptions resolver;
  bool grace_given = false;
  int workers = 4;

  // For --once. The grace lasts while sources are at work in any case, and after that nothing is coming.
  void SkipIdleGrace() {
    if (!grace_given) resolver.grace = Duration::zero();
  }
};
void AddActionFlags(CLI::App& command, ActionFlags& flags);

// Subscribes to the feed, the sources and the store's changes, and wakes every action that the feed has. What
// it is given outlives it, and its loop stops before it goes. Make one for each term as the leader.
std::unique_ptr<resource::Reconciler> MakeActionReconciler(const ActionFlags& flags, const Runtime& runtime,
                                                           resource::Feed& actions,
                                                           sync::SourceProgress& progress,
                                                           std::optional<kube::Client> cluster,
                                                           const resource::Wake& wake);

struct ActionTally {
  bool all_finished = true;
  bool any_failed = false;  // Failed; a Refused action is not.
};
// By the status that the feed shows, which is written within Reconcile.
ActionTally TallyActions(const resource::Feed& actions);

}  // namespace weft::cli
