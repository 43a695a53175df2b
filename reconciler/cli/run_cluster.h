#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/runtime.h"
#include "controller/cluster_feed.h"
#include "kube/client.h"
#include "kube/election.h"
#include "kube/event_recorder.h"
#include "kube/secrets.h"

namespace weft::cli {

struct ClusterFlags {
  bool kubernetes = false;
  std::string kubeconfig;
  std::vector<std::string> namespaces;
  bool all_namespaces = false;
  std::string selector;
  std::string lease_name = "weft";
  std::string lease_namespace;
  kube::ElectionTiming timing;
};
void AddClusterFlags(CLI::App& command, ClusterFlags& flags);

struct ClusterAccess {
  kube::Client client;
  std::string own_namespace;
};
// Checks the flags and reads the credentials, and sends nothing; its errors are kUsage. Nullopt with neither
// --kubernetes nor --kubeconfig: directory mode never acts on a cluster that it merely found.
Result<std::optional<ClusterAccess>> ConnectCluster(const ClusterFlags& flags,
                                                    const metrics::Registry& metrics);

// `weft run --kubernetes`. Every replica watches from construction on; only the leader reconciles.
class ClusterMode {
 public:
  ClusterMode(const ClusterFlags& flags, const ClusterAccess& access, const Runtime& runtime,
              std::stop_token stop);

  [[nodiscard]] Feeds feeds() { return {sources_, actions_, secrets_}; }
  // For /readyz: fails until resources have been listed, and never again after that.
  [[nodiscard]] Result<> Ready() const;

  // Runs `work` for as long as this replica leads, and again for each later term, so `work` builds its
  // reconcilers afresh. The feeds have been listed and Store::Lead has succeeded by then. Returns, with the
  // lease released, when stopped, or with the result of a `work` that ends by itself.
  Result<> Lead(const kube::LeaderWork& work);

 private:
  Result<> ServeTerm(const kube::LeaderWork& work, std::stop_token term);

  mesh::Store& store_;
  const std::stop_token stop_;
  const resource::Key lease_;
  const std::string identity_;
  kube::EventRecorder events_;
  kube::ClusterSecrets secrets_;
  controller::ClusterFeed sources_;
  controller::ClusterFeed actions_;
  kube::Election election_;
};

}  // namespace weft::cli
