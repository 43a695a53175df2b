#pragma once

#include <functional>
#include <memory>
#include <string>

#include "api/http_server.h"
#include "base/result.h"
#include "mesh/store.h"
#include "metrics/metrics.h"

namespace weft::api {

// Fails with what the process is still waiting for.
using Readiness = std::function<Result<>()>;

// Serves /metrics, /healthz and /readyz, apart from the API so that its load cannot starve them. Healthy
// means only that the process answers, since restarting it mends no store. Ready means that the store answers
// too, and that `readiness`, if given, agrees.
Result<std::unique_ptr<HttpServer>> StartProbeServer(std::string address, const metrics::Registry& metrics,
                                                     mesh::Store& store, Readiness readiness);

}  // namespace weft::api
