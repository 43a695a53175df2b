#include "cli/run_probes.h"

#include <CLI/CLI.hpp>
#include <utility>

#include "base/log.h"

namespace weft::cli {

void AddProbeFlags(CLI::App& command, ProbeFlags& flags) {
  command.add_option("--metrics-addr", flags.address, "Where to serve /metrics, /healthz and /readyz")
      ->type_name("HOST:PORT")
      ->capture_default_str();
}

Result<std::unique_ptr<api::HttpServer>> StartProbes(const ProbeFlags& flags, const Runtime& runtime,
                                                     api::Readiness readiness) {
  auto server = api::StartProbeServer(flags.address, runtime.metrics, runtime.store, std::move(readiness));
  if (!server) return Fail(server, "--metrics-addr");
  log::Info("serving metrics and probes", {{"address", flags.address}, {"port", (*server)->port()}});
  return server;
}

}  // namespace weft::cli
