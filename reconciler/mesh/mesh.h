#pragma once

#include <memory>
#include <optional>
#include <type_traits>

#include "base/clock.h"
#include "mesh/access.h"
#include "mesh/breaker.h"
#include "mesh/builtin_types.h"
#include "mesh/change_feed.h"
#include "mesh/reads.h"
#include "mesh/recent_pages.h"
#include "mesh/store.h"
#include "mesh/watch.h"
#include "mesh/writes.h"
#include "metrics/metrics.h"

namespace weft::mesh {

class LiveWrite;

// The store as viewers see it: behind access rules, the storm breaker and the rules for live writes.
// Thread-safe. What it is made from outlives it, and it outlives its watches.
class Mesh final : public Index, public PointReader, public Writes {
 public:
  Mesh(Store& store, ChangeFeed& changes, const BuiltinTypes& builtin, const Clock& clock,
       const metrics::Registry& metrics);

  // One page of what the viewer may read.
  Result<Page> Find(const Viewer& viewer, const Query& query);
  // Answers once, as Find does, before it returns.
  [[nodiscard]] Subscription Ask(const Viewer& viewer, const Query& query, Answer answer) override;

  // A node that the viewer may not read is absent, and so is one whose breaker window is open.
  Result<std::optional<StoredNode>> Get(const Viewer& viewer, const Path& path) override;
  [[nodiscard]] bool IsWindowOpen(const Path& path) const { return breaker_.IsWindowOpen(path); }

  Result<Written> Put(const Viewer& viewer, Draft draft, const WriteOptions& options) override;
  Result<Written> Update(const Viewer& viewer, const Path& path, const Edit& edit,
                         const WriteOptions& options) override;
  Result<> Delete(const Viewer& viewer, const Path& path, const WriteOptions& options) override;

  // Fails with kTooManyWatches while kMaxWatches are open.
  Result<std::unique_ptr<Watch>> OpenWatch(Viewer viewer, Query query);

 private:
  Result<Page> FindIn(Snapshot& snapshot, const Viewer& viewer, const Query& query);
  RecentPages::Answer List(const Viewer& viewer, const Query& query);
  Result<std::optional<StoredNode>> PointRead(const Viewer& viewer, const Path& path,
                                              Breaker::Attempt attempt);
  Result<Rights> CurrentRights(const Viewer& viewer, const Path& path);
  template <class Step>
  std::invoke_result_t<Step, LiveWrite&> WriteLive(const Viewer& viewer, const Path& path,
                                                   const WriteOptions& options, Step step);

  Store& store_;
  const BuiltinTypes& builtin_;
  const Clock& clock_;
  Breaker breaker_;
  RuleCache rules_;
  RecentPages listings_;
  WatchHub watches_;
  Subscription on_changes_;
  Subscription on_lost_;
};

}  // namespace weft::mesh
