#include "kube/election.h"

#include <algorithm>
#include <optional>
#include <thread>

#include "base/log.h"
#include "base/pause.h"

namespace weft::kube {
namespace {

constexpr auto kReleaseTimeout = std::chrono::seconds(2);

void WarnOfLease(std::string_view message, const Lease& lease, const Error& error) {
  if (error.reason != kCancelled)
    log::Warning(message, {{"lease", lease.key().str()}, {"error", error.message}});
}

}  // namespace

Election::Election(Client client, resource::Key lease, std::string identity, ElectionTiming timing,
                   const Clock& clock, metrics::KubeMetrics metrics)
    : lease_(std::move(client), std::move(lease), std::move(identity),
             std::chrono::ceil<std::chrono::seconds>(timing.lease), clock),
      timing_(timing),
      clock_(clock),
      metrics_(metrics) {
  metrics_.SetLeader(lease_.key().name, false);
}

Result<bool> Election::Claim(Instant deadline, std::stop_token stop) {
  // The hold counts from before the request: others may have seen it long before the answer reaches us.
  const Instant asked = clock_.Now();
  // One request that hangs must leave time for another.
  auto held = lease_.Claim(std::min(deadline, asked + timing_.renew_deadline / 2), stop);
  if (!held) WarnOfLease("cannot claim the lease", lease_, held.error());
  if (held.value_or(false)) safe_until_ = asked + timing_.renew_deadline;
  return held;
}

bool Election::Campaign(std::stop_token stop) {
  log::Info("waiting for the lease", {{"lease", lease_.key().str()}});
  while (!stop.stop_requested()) {
    const auto held = Claim(Instant::max(), stop);
    if (held.value_or(false)) return true;
    const Instant next_try = clock_.Now() + timing_.retry_period;
    if (!held || !lease_.AwaitChance(stop)) Pause(next_try - clock_.Now(), stop);
  }
  return false;
}

void Election::KeepRenewing(std::stop_token stop) {
  while (Pause(std::min(timing_.retry_period, safe_until_ - clock_.Now()), stop)) {
    if (clock_.Now() >= safe_until_ || !Claim(safe_until_, stop).value_or(true)) {
      log::Warning("lost the lease; no longer reconciling", {{"lease", lease_.key().str()}});
      return;
    }
  }
}

std::optional<Result<>> Election::Serve(const LeaderWork& work, std::stop_token stop) {
  std::stop_source term;
  const std::stop_callback on_stop(stop, [&] { term.request_stop(); });
  // It goes on while the work winds down, so that no successor starts beside it.
  const std::jthread renewer([&](std::stop_token work_ended) {
    KeepRenewing(work_ended);
    metrics_.SetLeader(lease_.key().name, false);
    term.request_stop();
  });
  Result<> result = work(term.get_token());
  if (term.stop_requested()) return std::nullopt;
  return result;
}

Result<> Election::Run(const LeaderWork& work, std::stop_token stop) {
  std::optional<Result<>> result;
  while (!result && Campaign(stop)) {
    log::Info("leading", {{"lease", lease_.key().str()}});
    metrics_.SetLeader(lease_.key().name, true);
    result = Serve(work, stop);
    const auto released = lease_.Release(clock_.Now() + kReleaseTimeout);
    if (!released) WarnOfLease("cannot release the lease", lease_, released.error());
  }
  return result.value_or(Result<>());
}

}  // namespace weft::kube
