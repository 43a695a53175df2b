#pragma once

#include <cstdint>

#include "mesh/node.h"
#include "source/tree.h"
#include "sync/census.h"

namespace weft::sync {

enum class Verdict : std::uint8_t {
  kLeave,    // Nothing is to be done, or an open item says why nothing can be.
  kWrite,    // The source's node goes into the plan.
  kBlocked,  // It is in the plan, and its type will not be there in time.
  kDrop,     // The source no longer has the stored node; the prune guards decide.
  kKeep,     // The source no longer has it, and a claim, an edit or a link keeps it.
};

// One path that a pass looks at: what the source says of it, what the store holds, and what is to be done.
struct Entry {
  mesh::Node node;    // Only its path, unless the source says kNode.
  source::File file;  // Without a name when no file gives the path.
  Says says = Says::kNothing;
  bool defines_type = false;
  Verdict verdict = Verdict::kLeave;
  const mesh::StoredNode* stored = nullptr;

  [[nodiscard]] const mesh::Path& path() const { return node.path; }
};

}  // namespace weft::sync
