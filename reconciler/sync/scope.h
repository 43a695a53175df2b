#pragma once

#include <set>
#include <vector>

#include "mesh/ownership.h"
#include "sync/state.h"

namespace weft::sync {

// What has happened in the store that gives a source work, whatever its files say.
struct Stirrings {
  std::vector<mesh::Touch> touches;
  std::vector<mesh::Path> arrived_types;
  bool prune_released = false;      // A held type has lost its last instance, or a held prune is confirmed.
  bool compare_everything = false;  // A claim changed, an imported node was deleted, or a partition is free.

  [[nodiscard]] bool Any() const {
    return !touches.empty() || !arrived_types.empty() || prune_released || compare_everything;
  }
};

// Reads no open item, so its cost does not follow their number.
Result<Stirrings> FindStirrings(mesh::Snapshot& snapshot, const resource::Key& source,
                                const SourceState& state, std::string_view confirm_prune);

// Adds to the paths whose files changed all those whose verdict may change with them.
Result<> WidenScope(std::set<mesh::Path>& scope, const ItemShelves& shelves, const SourceState& state,
                    const Stirrings& stirrings);

}  // namespace weft::sync
