#include "e2e/kube/operator_fixture.h"
#include "tests/support/certificate.h"

namespace weft::test::kubeconfig_test {
namespace {

using testing::HasSubstr;

// The ways to reach a cluster from outside a pod.
class Kubeconfigs : public OperatorFixture {
 protected:
  std::vector<std::string> Arguments(const std::string& server, const std::string& user) const {
    work_.Write(
        {{"kubeconfig",
          fmt::format(
              "current-context: c\ncontexts: [{{name: c, context: {{cluster: c, user: u, namespace: {}}}}}]\n"
              "clusters: [{{name: c, cluster: {{server: '{}', certificate-authority: '{}'}}}}]\n"
              "users: [{{name: u, user: {{{}}}}}]\n",
              ns_, server, cluster().ca_file(), user)}});
    return {"--kubernetes",    "--kubeconfig",  work_ / "kubeconfig", "--store",
            work_ / "mesh.db", "--allow-local", repo_.path()};
  }
  static Exit RunToItsEnd(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "run");
    arguments.insert(arguments.end(), {fmt::format("--api-addr=127.0.0.1:{}", FreePort()),
                                       fmt::format("--metrics-addr=127.0.0.1:{}", FreePort())});
    return Weft(std::move(arguments));
  }
  void ExpectASyncWith(std::vector<std::string> arguments) {
    replicas_.push_back(std::make_unique<Operator>(std::move(arguments)));
    Create("catalog");
    EXPECT_TRUE(BecomesReadyAt("catalog", first_commit_));
  }
  Workspace work_;
};

TEST_F(Kubeconfigs, AClientCertificateSignsIn) {
  MakeCertificate("/O=system:masters/CN=operator", work_ / "client.crt", work_ / "client.key",
                  {"-CA", cluster().ca_file(), "-CAkey", cluster().key_file()});
  ExpectASyncWith(Arguments(cluster().url(), "client-certificate: client.crt, client-key: client.key"));
}

TEST_F(Kubeconfigs, AnExecPluginIsSentToKubectlProxyWhichWorks) {
  const Exit refused = RunToItsEnd(Arguments(cluster().url(), "exec: {command: cloud-login}"));
  EXPECT_EQ(refused.code, 2);
  EXPECT_THAT(refused.err, HasSubstr("kubectl proxy"));

  const std::string port = std::to_string(FreePort());
  const Process proxy(cluster().Tool("kubectl", {"proxy", "--port", port}));
  ExpectASyncWith(Arguments("http://127.0.0.1:" + port, ""));
}

TEST_F(Kubeconfigs, ASelectorThatTheServerRejectsIsAUsageError) {
  Install();
  auto arguments = Arguments(cluster().url(), "token: " + cluster().Token(ns_, Release::name()));
  arguments.emplace_back("--selector=shard in a");
  const Exit exit = RunToItsEnd(arguments);
  EXPECT_EQ(exit.code, 2);
  EXPECT_THAT(exit.err, HasSubstr("unable to parse requirement"));
}

TEST_F(Kubeconfigs, WithABadTokenItIsAliveAndNotReadyAndSaysWhy) {
  const Operator weft(Arguments(cluster().url(), "token: stale"));
  EXPECT_TRUE(Eventually([&] { return weft.Log().contains("HTTP 401"); }));
  EXPECT_EQ(weft.Probe("/readyz").status, 503);
}

}  // namespace
}  // namespace weft::test::kubeconfig_test
