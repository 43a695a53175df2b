#pragma once

#include <memory>
#include <string>

#include "api/probe_server.h"
#include "base/result.h"
#include "cli/runtime.h"

namespace CLI {
class App;
}

namespace weft::cli {

struct ProbeFlags {
  std::string address = "127.0.0.1:8081";
};

void AddProbeFlags(CLI::App& command, ProbeFlags& flags);

// Serves /metrics, /healthz and /readyz for as long as the result lives.
Result<std::unique_ptr<api::HttpServer>> StartProbes(const ProbeFlags& flags, const Runtime& runtime,
                                                     api::Readiness readiness = {});

}  // namespace weft::cli
