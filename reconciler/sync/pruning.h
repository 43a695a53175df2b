#pragma once

#include <string>
#include <vector>

#include "mesh/store.h"
#include "sync/request.h"
#include "sync/survey.h"

namespace weft::sync {

// What a pass does about the nodes that its source has dropped.
struct Pruning {
  struct Narrowed {
    mesh::Node node;
    const mesh::StoredNode* stored;
  };
  std::vector<const mesh::StoredNode*> deletions;
  std::vector<Narrowed> narrowed;  // Rules that stay for what they deny, without what they granted.
  std::vector<mesh::Path> held_types;
  std::string held_digest;
};

// Asks the store what the prune guards need to know, applies them, and adds an item for each prune that is
// held. The entries have their final verdicts, and nothing has been written yet.
Result<Pruning> DecidePruning(mesh::Snapshot& snapshot, const Survey& survey, const Request& request,
                              const SourceState& state, OpenItems& items);

}  // namespace weft::sync
