#pragma once

#include <memory>

#include "kube/config.h"
#include "kube/transport.h"
#include "metrics/metrics.h"

namespace weft::kube {

// Keeps its connections alive between requests. Fails, with kInvalidConfig, only when a certificate or key
// cannot be read: nothing is sent yet.
Result<std::shared_ptr<Transport>> OpenTransport(Config config, metrics::KubeMetrics metrics);

}  // namespace weft::kube
