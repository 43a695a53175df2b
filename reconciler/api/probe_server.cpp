#include "api/probe_server.h"

#include <utility>

namespace weft::api {
namespace {

constexpr std::size_t kMaxProbeConnections = 64;

Response ProbeAnswer(int status, std::string line) {
  return {.status = status, .content_type = "text/plain; charset=utf-8", .body = std::move(line) + '\n'};
}

Response AnswerReadiness(mesh::Store& store, const Readiness& readiness) {
  // Anyone may ask here, so the store's own message, which names its address, is left to the logs.
  if (const auto snapshot = store.Read(); !snapshot || !(*snapshot)->Head()) {
    return ProbeAnswer(503, "the store does not answer");
  }
  const Result<> ready = readiness ? readiness() : Result<>();
  return ready ? ProbeAnswer(200, "ok") : ProbeAnswer(503, ready.error().message);
}

}  // namespace

Result<std::unique_ptr<HttpServer>> StartProbeServer(std::string address, const metrics::Registry& metrics,
                                                     mesh::Store& store, Readiness readiness) {
  return HttpServer::Start(
      {.address = std::move(address), .max_connections = kMaxProbeConnections, .max_body_bytes = 0},
      [&metrics, &store, readiness = std::move(readiness)](const Request& request) -> Response {
        if (request.method != "GET") return {.status = 405, .headers = {{"Allow", "GET, HEAD"}}};
        if (request.path == "/healthz") return ProbeAnswer(200, "ok");
        if (request.path == "/readyz") return AnswerReadiness(store, readiness);
        if (request.path != "/metrics")
          return ProbeAnswer(404, "this port serves /metrics, /healthz and /readyz");
        return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics.Scrape()};
      });
}

}  // namespace weft::api
