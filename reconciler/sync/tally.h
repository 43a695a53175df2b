#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/names.h"
#include "resource/sync_source_status.h"

namespace weft::sync {

// The figures of one pass.

struct Counts {
  std::int64_t created = 0;
  std::int64_t updated = 0;
  std::int64_t unchanged = 0;
  std::int64_t pruned = 0;

  [[nodiscard]] std::int64_t Changed() const { return created + updated + pruned; }
};

enum class Phase : std::uint8_t { kFetch, kRead, kPlan, kProbe, kWrite, kPrune, kCommit };
constexpr auto NamesOf(Phase) {
  return std::array{"fetch", "read", "plan", "probe", "write", "prune", "commit"};
}
using PhaseTimes = std::array<Duration, NamesOf(Phase{}).size()>;

// Books the time since the last call to a phase.
class PhaseTimer {
 public:
  PhaseTimer(const Clock& clock, PhaseTimes& times) : clock_(clock), times_(times), mark_(clock.Now()) {}
  void Finished(Phase phase) {
    const Instant now = clock_.Now();
    times_[static_cast<std::size_t>(phase)] += now - std::exchange(mark_, now);
  }

 private:
  const Clock& clock_;
  PhaseTimes& times_;
  Instant mark_;
};

// Told, on the pass's own thread, how far reading or writing has come.
using OnProgress = std::function<void(Phase phase, std::size_t done, std::size_t total)>;

resource::Sampled SampleOf(const std::vector<std::string>& lines);
// At most 100 sizes: the last then counts all the stages that follow.
std::vector<std::int64_t> BoundedStages(std::vector<std::int64_t> sizes);
// "58 / 9 / 77"
std::string DescribeStages(const std::vector<std::int64_t>& sizes);

}  // namespace weft::sync
