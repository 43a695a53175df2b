#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "action/reconciler.h"
#include "mesh/mesh.h"
#include "tests/action/fakes.h"
#include "tests/support/expect.h"
#include "tests/support/faulty_store.h"
#include "tests/support/manual_clock.h"
#include "tests/support/stores.h"

namespace weft::test {

inline constexpr const char* kPlainRecord =
    R"({"namespace":"shop","imageRepository":"registry.example/web","pinnedImageTag":"2.4.1"})";

// The reconciler on a real store, change feed and mesh, with one worker and a manual clock. Actions are in
// the namespace shop, which has a grant on itself and a source that owns Deployments.
class ActionRig : public testing::Test {
 protected:
  ActionRig();

  // A new process: all that survives is the store, the feed and the cluster.
  void Restart();
  // Runs whatever is woken, without moving the clock.
  void Settle();
  // Moves the clock, firing timers on the way.
  void Elapse(Duration span);

  // `spec` is YAML without its braces. Add only creates the action; Act also settles, and gives the status.
  void Add(const std::string& name, const std::string& spec);
  resource::InstanceActionStatus Act(const std::string& name, const std::string& spec);
  [[nodiscard]] resource::InstanceActionStatus StatusOf(const std::string& name) const;
  // "Refused NoRecord"
  [[nodiscard]] std::string StateOf(const std::string& name) const;
  static std::string State(const resource::InstanceActionStatus& status);
  static resource::Key KeyOf(const std::string& name);

  void Own(const std::string& partition, const std::string& source);
  // These return once the change feed has told everyone.
  void PutRecords(const std::vector<std::string>& paths, const std::string& content = kPlainRecord);
  void PutRecord(const std::string& path, const Json& changes = Json::object());
  void DeleteRecord(const std::string& path);

  ManualClock clock_;
  metrics::Registry registry_;
  mesh::BuiltinTypes builtin_{std::span<const mesh::Path>()};
  TestStore real_store_;
  FaultyStore store_{*real_store_};
  mesh::ChangeFeed changes_{*real_store_};
  mesh::Mesh mesh_{store_, changes_, builtin_, clock_, registry_};
  // The index has a mesh of its own, so that faults of `store_` hit point reads and leave queries alone.
  metrics::Registry index_registry_;
  mesh::Mesh index_mesh_{*real_store_, changes_, builtin_, clock_, index_registry_};
  FaultyIndex index_{index_mesh_};
  ScriptedSources sources_;
  MemoryFeed feed_;
  std::shared_ptr<MemoryCluster> cluster_ = std::make_shared<MemoryCluster>();
  action::Options options_;  // Read by Restart.
  int reconciles_ = 0;
  bool youngest_first_ = false;  // The order in which woken keys get the worker.

 private:
  void Wake(const resource::Key& key);
  std::optional<resource::Key> TakeWoken();
  void WriteNodes(const std::function<void(mesh::Transaction&)>& write);

  int added_ = 0;
  std::mutex mutex_;
  std::deque<resource::Key> woken_;
  std::set<resource::Key> queued_;
  std::map<resource::Key, Instant> timers_;
  std::unique_ptr<action::ActionReconciler> reconciler_;
};

action::Grants GrantsOf(const std::vector<std::string>& pairs);

}  // namespace weft::test
