#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "sync/pruning.h"
#include "sync/report.h"
#include "sync/schedule.h"
#include "sync/survey.h"

namespace weft::sync {

// All that a pass will write. It points into the survey's entries, and they into it.
struct Decision {
  std::deque<mesh::StoredNode> stored;
  std::optional<Schedule> schedule;
  Pruning pruning;
  OpenItems items;  // They replace the survey's old ones.
};

// Reads, probes and classifies, and writes nothing: `weft plan` stops here. Takes the report from the state
// before the pass to the one after it, but for its samples.
Result<std::unique_ptr<Decision>> Decide(mesh::Snapshot& snapshot, Survey& survey,
                                         const source::Layout& layout, const Request& request, Report& report,
                                         PhaseTimer& timer);

}  // namespace weft::sync
