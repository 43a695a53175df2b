#pragma once

#include <optional>
#include <vector>

#include "resource/feed.h"
#include "resource/sync_source_status.h"
#include "sync/state.h"

namespace weft::sync {

// What status says that the store does not know.
struct Situation {
  std::optional<Error> stalled;
  bool progressing = false;  // The present spec has not had its first pass.
  bool suspended = false;
  bool quiet = false;  // Likely to be over in a moment, so not worth writing.
};

// The one place where Ready and the other conditions are derived. They are not yet stamped.
resource::SyncSourceStatus StatusOf(const SourceState& state, const Situation& situation);

const resource::Condition* ReadyCondition(const resource::SyncSourceStatus& status);

// The Events that mark the way from one status to the next.
std::vector<resource::Event> Transitions(const resource::SyncSourceStatus& before,
                                         const resource::SyncSourceStatus& after);

}  // namespace weft::sync
