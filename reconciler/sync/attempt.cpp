#include "sync/attempt.h"

#include "sync/pass.h"

namespace weft::sync {

Report Attempt(mesh::Store& store, source::Repositories& repositories, const resource::Secret& credentials,
               Request request, Intent intent) {
  const source::Location location{request.source, request.spec, credentials};
  request.max_files = repositories.max_files();
  for (bool cache_checked = false;;) {
    const auto state = LoadState(store, request.source);
    if (state) request.serial = state->serial;
    // A command that stands in for an operator's source leaves it in that operator's care.
    if (state) request.manager = state->manager;

    const Instant start = request.clock.Now();
    const auto tree = state ? repositories.Fetch(location, request.stop) : Fail(state);
    request.fetch_time = request.clock.Now() - start;
    auto report = tree ? (intent == Intent::kPlan ? PlanPass : RunPass)(store, **tree, request) : Fail(tree);
    if (report) {
      if (intent == Intent::kImport) repositories.Pin(location, report->state.baseline);
      return std::move(*report);
    }

    const Reason reason = report.error().reason;
    if (reason == kSuperseded) continue;
    if (tree && MayBeCacheDamage(report.error()) && !source::IsLocal(request.spec) &&
        !std::exchange(cache_checked, true)) {
      repositories.Distrust(location);
      continue;
    }
    Report failed = FailedReport(store, request, tree ? (*tree)->revision() : "", report.error());
    if (intent == Intent::kImport && reason != kCancelled)
      std::ignore = RecordFailure(store, request, failed);
    return failed;
  }
}

}  // namespace weft::sync
