#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "base/json.h"
#include "e2e/support/weft.h"
#include "tests/support/process.h"
#include "tests/support/workspace.h"

namespace weft::test {

// A real etcd and kube-apiserver on free loopback ports, with RBAC and service-account tokens. No controllers
// run, so nothing rolls out and nothing is garbage-collected.
class Cluster {
 public:
  // Whether $KUBEBUILDER_ASSETS holds etcd, kube-apiserver, kubectl and helm.
  static bool Available();
  static constexpr const char* kHowToGet =
      "needs etcd, kube-apiserver, kubectl and helm in $KUBEBUILDER_ASSETS; `./dev test` installs them when "
      "micromamba is on PATH";
  // One for the whole program, started on first use, with the CRDs. Tests keep apart by namespace.
  static Cluster& Shared();

  Cluster();
  ~Cluster();

  // kill -9, and a start on the same port and data that waits until the server is ready.
  void StopApiServer();
  void StartApiServer();

  [[nodiscard]] std::string url() const;
  // The server's self-signed certificate, which is also the authority for client certificates.
  [[nodiscard]] std::string ca_file() const { return folder_ / "ca.crt"; }
  [[nodiscard]] std::string key_file() const { return folder_ / "ca.key"; }
  // A cluster administrator's.
  [[nodiscard]] std::string kubeconfig() const { return folder_ / "kubeconfig"; }

  // As the administrator. `Kubectl` and `Helm` have to succeed, and give stdout.
  [[nodiscard]] Command Tool(const std::string& program, std::vector<std::string> arguments) const;
  std::string Kubectl(std::vector<std::string> arguments, std::string input = {}) const;
  std::string Helm(std::vector<std::string> arguments, std::string input = {}) const;
  [[nodiscard]] Exit TryKubectl(std::vector<std::string> arguments, std::string input = {}) const;
  [[nodiscard]] Exit TryHelm(std::vector<std::string> arguments, std::string input = {}) const;
  void Apply(const std::string& ns, const std::string& yaml) const;

  // One request as the administrator, far cheaper than kubectl: use these when polling. A PATCH is a merge
  // patch.
  [[nodiscard]] HttpAnswer Call(const std::string& method, const std::string& target,
                                const std::string& body = {}) const;
  // The same, for a request that has to succeed. A null body is none.
  Json Must2xx(const std::string& method, const std::string& target, const Json& body) const;
  // The object or list at "/apis/apps/v1/namespaces/shop/deployments/web"; null when there is none.
  [[nodiscard]] Json Get(const std::string& target) const;

  // Creates a namespace whose name starts with `stem`, and which enforces the `restricted` Pod Security
  // level.
  [[nodiscard]] std::string NewNamespace(const std::string& stem) const;
  // A token of an existing service account.
  [[nodiscard]] std::string Token(const std::string& ns, const std::string& account) const;

 private:
  [[nodiscard]] Exit RunTool(const std::string& program, std::vector<std::string> arguments,
                             std::string input) const;

  Workspace folder_;
  int port_;
  int etcd_port_;
  std::string admin_token_;
  std::unique_ptr<Process> etcd_;
  std::unique_ptr<Process> api_server_;
};

// A suite's fixture: skips without the programs.
class ClusterTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!Cluster::Available()) GTEST_SKIP() << Cluster::kHowToGet;
  }
  static Cluster& cluster() { return Cluster::Shared(); }
};

// charts/weft, installed by Helm without its CRDs, which the shared cluster has. The release is named as its
// namespace, so that cluster-wide objects do not collide.
class Release {
 public:
  // `values` is YAML. The namespace, and any that the values name, must exist.
  Release(const Cluster& cluster, std::string ns, const std::string& values = {});

  // Does the kubelet's part: runs the binary with the Deployment's arguments and environment, its Secret
  // volumes as files, and the token of the chart's service account. Other volumes are folders that all
  // replicas share. Only the listening addresses are replaced. `extra` comes last: {"--allow-local",
  // repo.path()}.
  [[nodiscard]] std::unique_ptr<Operator> Start(const std::vector<std::string>& extra = {}) const;

  [[nodiscard]] const std::string& ns() const { return ns_; }
  // The Deployment, Service, service account and Lease all have this name.
  [[nodiscard]] static std::string name() { return "weft"; }
  // Where a path inside the pod is on this machine.
  [[nodiscard]] std::string HostPath(const std::string& in_pod) const;
  // For --store, when the chart's SQLite store is in use.
  [[nodiscard]] std::string store() const;
  // Replaces the token file, as the kubelet does when it rotates.
  void SetToken(const std::string& token) const;
  // Sends later replicas to another address, such as a proxy that injects faults.
  void SetServer(const std::string& url) const;

 private:
  [[nodiscard]] Files SecretFiles(const std::string& secret) const;
  // Gives the mount points.
  [[nodiscard]] std::vector<std::string> Mount(const Json& pod) const;

  const Cluster& cluster_;
  std::string ns_;
  Workspace root_;
};

}  // namespace weft::test
