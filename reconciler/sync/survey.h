#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "source/layout.h"
#include "sync/entry.h"
#include "sync/partitions.h"
#include "sync/read_files.h"
#include "sync/scope.h"

namespace weft::sync {

// All that a pass learns before it takes a lock: which paths to look at, and what the files say of them.
struct Survey {
  std::vector<Entry> entries;  // One a path, in the source's order.
  Findings findings;
  std::set<std::string> plain_files;  // Those of the entries' files that are not nodes.
  std::int64_t settled = 0;           // Nodes whose blob id showed them to be in sync, unread.
  OpenItems old_items;                // The open items that this pass decides anew.
  Census census;
  Census::ByPartition partitions;               // The census's.
  Tenures tenures;                              // Of every partition that the pass concerns.
  std::map<mesh::Path, std::int64_t> imported;  // Imported nodes stored, by partition.
};

// Follows the diff from the baseline where it can, and otherwise compares everything.
Result<Survey> TakeSurvey(mesh::Snapshot& snapshot, source::Tree& tree, const source::Layout& layout,
                          const Request& request, const SourceState& state, const Stirrings& stirrings);

}  // namespace weft::sync
