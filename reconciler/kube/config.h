#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/result.h"

namespace weft::kube {

inline constexpr Reason kInvalidConfig{"InvalidKubeconfig"};

// Where the API server is, and who we are to it.
struct Config {
  std::string origin;       // https://host:port
  std::string path_prefix;  // For a server behind a gateway: "/k8s/clusters/a".
  std::string ca;           // PEM. Empty for the system's authorities.
  std::string server_name;  // What the server's certificate must name: a host or an IP address.
  bool skip_verification = false;
  std::string certificate;  // PEM, with its key.
  std::string key;
  std::string token;
  std::filesystem::path token_file;  // Takes precedence, and is read again for each request.
  std::string ns;                    // The pod's own, or the context's.
};

// The current context. As in kubectl, the first file to define something wins.
Result<Config> LoadKubeconfig(const std::vector<std::filesystem::path>& files);

// The service account that the kubelet mounts in `folder`.
Result<Config> LoadServiceAccount(const std::filesystem::path& folder, const std::string& host,
                                  const std::string& port);

// The files in $KUBECONFIG, else a pod's service account, else ~/.kube/config.
Result<Config> DiscoverConfig();

}  // namespace weft::kube
