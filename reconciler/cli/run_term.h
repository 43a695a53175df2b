#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "cli/run_actions.h"
#include "cli/runtime.h"
#include "controller/folder_watcher.h"
#include "controller/loop.h"
#include "source/repositories.h"
#include "sync/source_reconciler.h"

namespace weft::cli {

// Both reconcilers at work, for as long as this lives: a whole run, or one term as the leader.
class Term {
 public:
  Term(const Runtime& runtime, const Feeds& feeds, source::Repositories& repositories, int workers,
       const ActionFlags& action_flags, std::optional<kube::Client> cluster);
  ~Term();

  void RequestPass(const resource::Key& source) { sources_.tracker().RequestPass(source); }
  // Waits until nothing more can change, or until stopped.
  Result<> Settle(const std::stop_token& stop);

 private:
  bool AwaitRest(const std::stop_token& stop);

  mesh::Store& store_;
  const resource::Feed& action_feed_;
  controller::Loop source_loop_;
  controller::Loop action_loop_;
  sync::SourceReconciler sources_;
  controller::FolderWatcher folders_;
  std::unique_ptr<resource::Reconciler> actions_;
  controller::Loop::Workers source_workers_;
  controller::Loop::Workers action_workers_;
};

}  // namespace weft::cli
