#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>

#include "action/plan.h"
#include "mesh/store.h"
#include "resource/instance_action_status.h"

namespace weft::action {

// The store's account of an action that has started or finished. It, and not the resource's status, decides
// what runs: a status can be lost, and whoever may write one must not be able to hand us a plan.
struct LedgerEntry {
  std::string uid;
  std::string coverage;  // Of the feed that listed the action.
  Duration timeout{};
  resource::InstanceActionStatus status;
  std::optional<Plan> plan;  // While it runs.
  bool operator==(const LedgerEntry&) const = default;
};

class Ledger {
 public:
  explicit Ledger(mesh::Store& store) : store_(store) {}

  [[nodiscard]] Result<std::optional<LedgerEntry>> Find(const resource::Key& key) const;
  [[nodiscard]] Result<std::map<resource::Key, LedgerEntry>> All() const;
  // Durable on return. Gives what the store then holds: an action that has finished stays as it finished,
  // even when a former leader that was frozen wakes up and says otherwise.
  Result<LedgerEntry> Save(const resource::Key& key, const LedgerEntry& entry, std::stop_token stop) const;
  Result<> Erase(const resource::Key& key, std::stop_token stop) const;

 private:
  mesh::Store& store_;
};

}  // namespace weft::action
