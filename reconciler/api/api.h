#pragma once

#include <atomic>
#include <chrono>
#include <string_view>

#include "api/routes.h"
#include "base/clock.h"
#include "metrics/metrics.h"

namespace weft::api {

// The HTTP API without its sockets: it finds the route, names the viewer, and counts. Thread-safe.
class Api {
 public:
  struct Parts {
    mesh::Store& store;
    mesh::Mesh& mesh;
    const Clock& clock;
    const metrics::Registry& metrics;
    const resource::Feed& sources;
    resource::Secrets& secrets;
    RequestPass request_pass;
    Authenticator authenticator;
    Duration visit_dwell;
  };
  explicit Api(Parts parts);

  Response Handle(const Request& request);
  // For a request that the server turned down before it came here.
  void CountRefusal(int status, Reason reason) const;

 private:
  Result<Response> Serve(const Route& route, const Request& request, std::vector<std::string_view> arguments);
  Response Report(const Error& error);

  const Clock& clock_;
  metrics::HttpMetrics requests_;
  metrics::RefusalMetrics refusals_;
  Authenticator authenticator_;
  Webhooks webhooks_;
  apps::Tiles tiles_;
  apps::Dwells dwells_;
  Backends backends_;
  std::atomic<Instant> quiet_until_;
};

}  // namespace weft::api
