#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "mesh/change.h"
#include "sync/state.h"
#include "sync/tally.h"

namespace weft::sync {

struct PlannedChange {
  mesh::Change change;
  mesh::Path type;
  std::optional<std::uint32_t> stage;  // Nullopt for a root and a prune.

  [[nodiscard]] const char* Verb() const {
    return std::array{"create", "update", "prune"}[static_cast<std::size_t>(change.kind)];
  }
};

// What one pass did, or would do.
struct Report {
  Outcome outcome = Outcome::kUnchanged;
  source::Revision revision;  // Empty when the fetch failed.
  std::optional<Error> error;
  SourceState state;  // After the pass.

  Counts counts;
  std::vector<std::int64_t> stages;
  std::vector<std::vector<mesh::Path>> cycles;
  std::vector<std::string> warnings;  // Of this pass; the state gives the standing ones.
  std::int64_t type_probes = 0;
  PhaseTimes times{};
  std::vector<OpenItem> newly_invalid;
  std::set<mesh::Path> newly_missing;  // Types that more nodes wait for than before.
  std::int64_t healed = 0;             // Creates that were blocked and have landed.

  OpenItems items;                                    // With Request::list_items.
  std::optional<std::vector<PlannedChange>> changes;  // With Request::list_changes.

  [[nodiscard]] std::vector<std::string> AllWarnings() const;
};

// The object that `-o json` prints.
void to_json(Json& json, const Report& report);

}  // namespace weft::sync
