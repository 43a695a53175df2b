#include "cli/run_cluster.h"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <array>

#include "base/digest.h"
#include "base/log.h"
#include "base/pause.h"
#include "base/text.h"
#include "controller/cluster_mirror.h"
#include "kube/config.h"
#include "kube/http_transport.h"
#include "resource/dns_name.h"
#include "resource/instance_action.h"
#include "resource/sync_source.h"

namespace weft::cli {
namespace {

// The random part tells a restarted container from its predecessor in the same pod.
std::string ReplicaIdentity() {
  std::array<char, 65> host{};
  gethostname(host.data(), host.size() - 1);
  return std::string(host.data()) + '_' + RandomHex(4);
}

controller::ClusterScope ScopeOf(const ClusterFlags& flags, const ClusterAccess& access) {
  const bool own = flags.namespaces.empty() && !flags.all_namespaces;
  return {own ? std::vector{access.own_namespace} : flags.namespaces, flags.selector};
}

Result<> CheckClusterFlags(const ClusterFlags& flags) {
  std::vector<std::string> namespaces = flags.namespaces;
  if (!flags.lease_namespace.empty()) namespaces.push_back(flags.lease_namespace);
  for (const std::string& ns : namespaces) {
    if (!resource::IsDnsLabel(ns)) return Fail(kUsage, Quoted(ns) + " cannot be the name of a namespace");
  }
  if (!resource::IsDnsName(flags.lease_name)) {
    return Fail(kUsage, Quoted(flags.lease_name) + " cannot be the name of a Lease");
  }
  const auto& [lease, renew_deadline, retry_period] = flags.timing;
  if (retry_period <= Duration::zero() || renew_deadline <= retry_period || lease <= renew_deadline) {
    return Fail(kUsage,
                "--lease-duration must be longer than --lease-renew-deadline, that longer than "
                "--lease-retry-period, and that longer than zero");
  }
  return {};
}

}  // namespace

void AddClusterFlags(CLI::App& command, ClusterFlags& flags) {
  constexpr const char* kGroup = "Kubernetes";
  CLI::Option* kubernetes =
      command.add_flag("--kubernetes", flags.kubernetes, "Read resources from a cluster")->group(kGroup);
  command
      .add_option("--kubeconfig", flags.kubeconfig,
                  "The cluster; with --kubernetes, by default $KUBECONFIG, the pod's own or ~/.kube/config")
      ->type_name("FILE")
      ->group(kGroup);
  CLI::Option* one = command
                         .add_option("-n,--namespace", flags.namespaces,
                                     "Watch this namespace; repeatable (default: its own)")
                         ->type_name("NAME")
                         ->delimiter(',')
                         ->allow_extra_args(false);
  for (CLI::Option* option : {
           one,
           command.add_flag("-A,--all-namespaces", flags.all_namespaces, "Watch every namespace")
               ->excludes(one),
           command.add_option("-l,--selector", flags.selector, "Handle only resources with these labels")
               ->type_name("LABELS"),
           command
               .add_option("--lease-name", flags.lease_name,
                           "The Lease that elects the leader; each shard needs its own")
               ->type_name("NAME")
               ->capture_default_str(),
           command
               .add_option("--lease-namespace", flags.lease_namespace,
                           "Where the Lease is (default: its own)")
               ->type_name("NAME"),
           AddDurationFlag(command, "--lease-duration", flags.timing.lease,
                           "How long others wait for a silent leader"),
           AddDurationFlag(command, "--lease-renew-deadline", flags.timing.renew_deadline,
                           "How long a leader works without renewing"),
           AddDurationFlag(command, "--lease-retry-period", flags.timing.retry_period,
                           "How often the leader renews"),
       }) {
    option->needs(kubernetes)->group(kGroup);
  }
}

Result<std::optional<ClusterAccess>> ConnectCluster(const ClusterFlags& flags,
                                                    const metrics::Registry& metrics) {
  if (!flags.kubernetes && flags.kubeconfig.empty()) return std::nullopt;
  if (const auto valid = CheckClusterFlags(flags); !valid) return Fail(valid);
  const auto config =
      flags.kubeconfig.empty() ? kube::DiscoverConfig() : kube::LoadKubeconfig({flags.kubeconfig});
  if (!config) return Fail(kUsage, config.error().message);
  auto transport = kube::OpenTransport(*config, metrics.For<metrics::KubeMetrics>());
  if (!transport) return Fail(kUsage, transport.error().message);
  return ClusterAccess{kube::Client(std::move(*transport)), config->ns};
}

ClusterMode::ClusterMode(const ClusterFlags& flags, const ClusterAccess& access, const Runtime& runtime,
                         std::stop_token stop)
    : store_(runtime.store),
      stop_(std::move(stop)),
      lease_{flags.lease_namespace.empty() ? access.own_namespace : flags.lease_namespace, flags.lease_name},
      identity_(ReplicaIdentity()),
      events_(access.client, identity_, runtime.clock),
      secrets_(access.client, stop_),
      sources_(access.client, resource::kSyncSource, ScopeOf(flags, access), events_, stop_),
      actions_(access.client, resource::kInstanceAction, ScopeOf(flags, access), events_, stop_),
      election_(access.client, lease_, identity_, flags.timing, runtime.clock,
                runtime.metrics.For<metrics::KubeMetrics>()) {}

Result<> ClusterMode::Ready() const {
  const auto usable = sources_.Usable();
  return usable ? actions_.Usable() : usable;
}

Result<> ClusterMode::ServeTerm(const kube::LeaderWork& work, std::stop_token term) {
  // The work starts only behind this fence, or a frozen predecessor could hold its locks for ever.
  for (auto led = store_.Lead(lease_.str()); !led; led = store_.Lead(lease_.str())) {
    log::Warning("cannot take over the store", {{"error", led.error().message}});
    if (!Pause(std::chrono::seconds(1), term)) return {};
  }
  const controller::ClusterMirror source_mirror(sources_, {store_, resource::kSyncSource});
  const controller::ClusterMirror action_mirror(actions_, {store_, resource::kInstanceAction});
  return work(term);
}

Result<> ClusterMode::Lead(const kube::LeaderWork& work) {
  for (controller::ClusterFeed* feed : {&sources_, &actions_}) {
    const auto usable = feed->AwaitUsable(stop_);
    if (stop_.stop_requested()) return {};
    if (!usable) return Fail(kUsage, usable.error().message);
  }
  return election_.Run([&](std::stop_token term) { return ServeTerm(work, term); }, stop_);
}

}  // namespace weft::cli
