#pragma once

#include <vector>

#include "base/json.h"
#include "mesh/store.h"
#include "sync/state.h"
#include "sync/tally.h"

namespace weft::sync {

inline constexpr std::size_t kHistoryLength = 50;

// A pass that changed something, or whose outcome differed from the one before.
struct HistoryRecord {
  WallTime time;
  source::Revision revision;
  Outcome outcome = Outcome::kUnchanged;
  Failure failure;
  Counts counts;
  std::vector<std::int64_t> stages;
  std::map<std::string, double> seconds;  // By phase.
  resource::Sampled blocked;
  resource::Sampled invalid;
  resource::Sampled cycles;
  resource::Sampled warnings;
};

Json HistoryJson(const std::vector<HistoryRecord>& history);

// Newest first.
Result<std::vector<HistoryRecord>> LoadHistory(mesh::Snapshot& snapshot, const resource::Key& source);
Result<> AppendHistory(mesh::Transaction& transaction, const resource::Key& source,
                       const HistoryRecord& record);
Result<> DeleteHistory(mesh::Transaction& transaction, const resource::Key& source);

}  // namespace weft::sync
