#pragma once

#include <optional>

#include "action/grants.h"
#include "action/ledger.h"
#include "action/resolver.h"
#include "action/workload_queue.h"
#include "kube/client.h"
#include "metrics/metrics.h"
#include "resource/feed.h"

namespace weft::action {

// What the actions of one process share. Thread-safe.
struct Services {
  const Clock& clock;
  resource::Feed& feed;
  const std::optional<kube::Client> cluster;
  const Grants grants;
  const metrics::ActionMetrics metrics;
  const metrics::RefusalMetrics refusals;
  const Ledger ledger;
  Resolver resolver;
  WorkloadQueue queue;
};

}  // namespace weft::action
