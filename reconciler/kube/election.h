#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <stop_token>

#include "base/clock.h"
#include "kube/lease.h"
#include "metrics/metrics.h"

namespace weft::kube {

struct ElectionTiming {
  Duration lease = std::chrono::seconds(15);           // Others wait this long for a silent leader.
  Duration renew_deadline = std::chrono::seconds(10);  // The leader stops this long after its last renewal.
  Duration retry_period = std::chrono::seconds(2);
};

// Must return soon after its token is stopped.
using LeaderWork = std::function<Result<>(std::stop_token)>;

class Election {
 public:
  Election(Client client, resource::Key lease, std::string identity, ElectionTiming timing,
           const Clock& clock, metrics::KubeMetrics metrics);

  // Runs `work` on this thread for each term that this replica wins, and stops it when the lease cannot be
  // kept. Returns, with the lease released, when stopped or when `work` ends by itself, whose result it then
  // gives.
  Result<> Run(const LeaderWork& work, std::stop_token stop);

 private:
  bool Campaign(std::stop_token stop);
  Result<bool> Claim(Instant deadline, std::stop_token stop);
  // One term. Nullopt when the work was stopped.
  std::optional<Result<>> Serve(const LeaderWork& work, std::stop_token stop);
  void KeepRenewing(std::stop_token stop);

  Lease lease_;
  ElectionTiming timing_;
  const Clock& clock_;
  metrics::KubeMetrics metrics_;
  Instant safe_until_;
};

}  // namespace weft::kube
