#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include "e2e/support/cluster.h"
#include "tests/support/expect.h"

namespace weft::test {

// `spec` is YAML without its braces.
std::string ActionYaml(const std::string& name, const std::string& spec);
// Never polls, so only a pass that an action asks for sees a later commit.
std::string SourceYaml(const std::string& url);
// `more` is further lines of content, each indented by two spaces.
std::string RecordYaml(const std::string& ns, const std::string& pin = "1.0", const std::string& more = "");

inline const std::string kHostAndVolume =
    "  host: build.example.org\n  volumes: [{name: data, mountPath: /data, size: 1Gi}]\n";
inline const std::string kConfirmedTeardown =
    "requestedAction: Teardown, deployment: build, confirmation: build, notAfter: '2999-01-01T00:00:00Z'";

// "Refused NoRecord"
std::string StateIn(const Json& status);
bool HasFinished(const Json& status);

// A namespace for the operator, `ops_`, whose chart has a grant on another, `shop_`.
class GrantedCluster : public ClusterTest {
 protected:
  void SetUp() override;

  // Of the workload "build" in `shop_`: Path("deployments"), Path("persistentvolumeclaims", "build-data").
  [[nodiscard]] std::string Path(const std::string& plural, const std::string& name = "build") const;
  [[nodiscard]] Json Object(const std::string& plural, const std::string& name = "build") const;
  // Every object that an action could touch in `shop_`, with its resource version.
  [[nodiscard]] std::map<std::string, std::string> Versions() const;
  // No controllers run, so this does their part: the Deployment rolls out, and deleted claims go.
  void PlayControllers() const;

  std::string ops_;
  std::string shop_;
  std::optional<Release> release_;
  GitRepo repo_;
};

}  // namespace weft::test
