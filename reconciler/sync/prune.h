#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "mesh/node.h"

namespace weft::sync {

// A stored node that the sync mode would delete.
struct Dropped {
  enum class Past : std::uint8_t {
    kNone,
    kHeldInBulk,
    kCleared,  // An earlier pass let it go, and only another node kept it.
  };
  const mesh::StoredNode* stored = nullptr;
  Past past = Past::kNone;
  std::int64_t instances = 0;  // Once the pass has written, outside users' homes, dropped ones included.
  bool restricts = false;      // It is an access rule with a denial or a narrowing policy.
  bool shelters = false;  // A root or a restriction with nodes below that are not the source's to delete.
};

struct PruneCase {
  std::vector<Dropped> dropped;
  std::vector<const mesh::Path*> kept;  // Dropped too, and kept by a claim, an edit or a link.
  std::int64_t source_nodes = 0;        // Before the pass.
  bool source_is_empty = false;
  int max_percent = 0;
  std::string confirmation;
};

enum class Fate : std::uint8_t { kDelete, kHeldInBulk, kHeldAsType, kHeldAsRestriction, kKeptAsRoot };

struct PruneChoice {
  std::vector<Fate> fates;
  std::vector<const mesh::StoredNode*> deletions;  // Instances before their types, and roots last.
  std::string digest;                              // Of those held in bulk; empty if none is.
};

PruneChoice ChoosePrunes(const PruneCase& given);

// Whether deleting so many at once looks more like an accident than an edit.
constexpr bool IsMassPrune(std::int64_t deletions, std::int64_t nodes, int max_percent) {
  constexpr std::int64_t kAlwaysAllowed = 10;
  if (max_percent >= 100 || deletions == 0) return false;
  return deletions >= nodes || (deletions > kAlwaysAllowed && deletions * 100 > nodes * max_percent);
}

}  // namespace weft::sync
