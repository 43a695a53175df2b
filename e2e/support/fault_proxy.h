#pragma once

#include <httplib.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "e2e/support/cluster.h"

namespace weft::test {

// Stands between the operator and the real API server, with the server's certificate. It makes pages two
// items long.
class FaultProxy {
 public:
  // Answers true when it has filled in the response itself. Runs for one request at a time.
  using Fault = std::function<bool(const httplib::Request&, httplib::Response&)>;

  explicit FaultProxy(const Cluster& cluster);
  ~FaultProxy();

  [[nodiscard]] std::string url() const { return "https://127.0.0.1:" + std::to_string(port_); }
  void Inject(Fault fault);
  // Drops watch events from now until ExpireWatches.
  void MuteWatches() { muted_ = true; }
  // Ends the open watches as the server does when their version has been compacted.
  void ExpireWatches();

 private:
  void Handle(const httplib::Request& request, httplib::Response& response);
  [[nodiscard]] httplib::Client Upstream() const;
  void Stream(httplib::Request forwarded, httplib::DataSink& sink);

  const Cluster& cluster_;
  std::mutex mutex_;
  Fault fault_;
  std::set<httplib::Client*> watches_;
  std::atomic<bool> muted_ = false;
  std::atomic<bool> expiring_ = false;
  httplib::SSLServer server_;
  int port_;
  std::jthread listener_;
};

}  // namespace weft::test
