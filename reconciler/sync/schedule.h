#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "mesh/builtin_types.h"
#include "sync/entry.h"
#include "sync/open_items.h"
#include "sync/plan.h"

namespace weft::sync {

// The order in which a pass writes, and what it cannot write for want of a type. It points into the entries.
class Schedule {
 public:
  // Plans the entries whose verdict is kWrite.
  Schedule(std::span<Entry> entries, const mesh::BuiltinTypes& builtin);

  // The distinct types that are neither built in nor ordered strictly ahead of all their users.
  [[nodiscard]] std::vector<mesh::Path> TypesToProbe() const;

  // Given those of them that the store has, blocks each create whose type will not be there when its turn
  // comes.
  void Block(const std::unordered_set<mesh::Path>& stored_types, OpenItems& items,
             std::vector<std::string>& warnings);

  struct Root {
    Entry* entry;
    bool early = true;  // Its type is there before the stages.
  };
  [[nodiscard]] const std::vector<Root>& roots() const { return roots_; }
  // Plan indices lead here.
  [[nodiscard]] const std::vector<Entry*>& staged() const { return staged_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }

 private:
  [[nodiscard]] bool NeedsType(const Entry& entry) const;
  [[nodiscard]] bool IsPlannedRoot(const mesh::Path& type) const { return root_paths_.contains(type); }

  const mesh::BuiltinTypes& builtin_;
  std::vector<Root> roots_;
  std::unordered_set<mesh::Path> root_paths_;
  std::vector<Entry*> staged_;
  std::map<mesh::Path, const Entry*> staged_root_types_;
  Plan plan_;
};

// For each missing type that these entries define under another prefix, where. That is the usual result of a
// wrong `partition` or `path`.
std::map<mesh::Path, mesh::Path> FindMisplacedTypes(std::span<const Entry> entries, const OpenItems& items);

}  // namespace weft::sync
