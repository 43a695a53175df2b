#include "kube/config.h"

#include "base/base64.h"
#include "tests/support/expect.h"
#include "tests/support/workspace.h"

namespace weft::test::config_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Kubeconfig : public testing::Test {
 protected:
  static std::string Text(const std::string& cluster, const std::string& user) {
    return "current-context: dev\n"
           "contexts:\n- name: other\n  context: {cluster: none}\n"
           "- name: dev\n  context: {cluster: c, user: u, namespace: shop}\n"
           "clusters:\n- name: c\n  cluster: {" +
           cluster + "}\nusers:\n- name: u\n  user: {" + user + "}\n";
  }
  Result<kube::Config> LoadText(const std::string& text) {
    folder_.Write({{"config", text}});
    return kube::LoadKubeconfig({folder_ / "config"});
  }
  Result<kube::Config> Load(const std::string& cluster, const std::string& user = "token: t") {
    return LoadText(Text(cluster, user));
  }
  Workspace folder_;
};

TEST_F(Kubeconfig, ReadsDataAndFilesRelativeToItself) {
  folder_.Write({{"pki/client.crt", "certificate"}, {"pki/client.key", "key"}});
  const auto config =
      Must(Load("server: 'https://api.example:6443', certificate-authority-data: " + EncodeBase64("ca"),
                "client-certificate: pki/client.crt, client-key: pki/client.key, tokenFile: token"));
  EXPECT_EQ(config.ca, "ca");
  EXPECT_EQ(config.certificate, "certificate");
  EXPECT_EQ(config.key, "key");
  EXPECT_EQ(config.token_file, folder_ / "token");
  EXPECT_EQ(config.ns, "shop");
}

TEST_F(Kubeconfig, SplitsTheServer) {
  for (const auto& [server, parts] :
       {std::pair{"https://a.example/", "https://a.example||a.example"},
        {"a.example:6443", "https://a.example:6443||a.example"},
        {"https://[::1]:6443", "https://[::1]:6443||::1"},
        {"HTTPS://a.example/k8s/c-1/", "https://a.example|/k8s/c-1|a.example"}}) {
    const auto config = Must(Load(std::string("server: '") + server + "'"));
    EXPECT_EQ(config.origin + '|' + config.path_prefix + '|' + config.server_name, parts);
  }
  for (const std::string server :
       {"ftp://a", "https://", "https://u:secret@a", "https://a:port", "https://[::1"}) {
    EXPECT_THAT(Failure(Load("server: '" + server + "'")),
                AllOf(HasSubstr("expected https://"), Not(HasSubstr("secret"))));
  }
}

TEST_F(Kubeconfig, KeepsCredentialsOffPlainHttp) {
  EXPECT_EQ(Must(Load("server: 'https://127.0.0.1:8001'")).token, "t");
  EXPECT_EQ(Must(Load("server: 'http://127.0.0.1:8001'")).token, "");
}

TEST_F(Kubeconfig, SuggestsKubectlProxyForWhatItCannotDo) {
  for (const char* user :
       {"exec: {command: aws}", "auth-provider: {name: oidc}", "token: t, as: viewer", "username: u"}) {
    EXPECT_THAT(Failure(Load("server: a", user)), HasSubstr("kubectl proxy")) << user;
  }
  EXPECT_THAT(Failure(Load("server: a, proxy-url: 'socks5://p'")), HasSubstr("kubectl proxy"));
}

TEST_F(Kubeconfig, NamesWhatIsWrong) {
  EXPECT_THAT(Failure(LoadText("")), HasSubstr("no current-context"));
  EXPECT_THAT(Failure(LoadText("current-context: gone")), HasSubstr("no context named \"gone\""));
  EXPECT_THAT(Failure(LoadText("- a")), HasSubstr("expected a mapping"));
  EXPECT_THAT(Failure(Load("server: a, certificate-authority: gone.crt")),
              AllOf(HasSubstr("line 9"), HasSubstr("gone.crt")));
  EXPECT_THAT(Failure(Load("server: a, certificate-authority-data: '!'")), HasSubstr("is not base64"));
  EXPECT_THAT(Failure(Load("server: a", "client-key-data: YQ==")),
              HasSubstr("both a client certificate and its key"));
}

TEST_F(Kubeconfig, ReadsAsWindowsSavesIt) {
  std::string text = "\xEF\xBB\xBF";
  for (const char c : Text("server: a", "token: 0123")) text += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(Must(LoadText(text)).token, "0123");
}

TEST_F(Kubeconfig, TheFirstFileToDefineSomethingWins) {
  folder_.Write(
      {{"a", "users: [{name: u, user: {token: first}}]"}, {"b", Text("server: b", "token: second")}});
  const auto config = Must(kube::LoadKubeconfig({folder_ / "a", folder_ / "b"}));
  EXPECT_EQ(config.token, "first");
  EXPECT_EQ(config.origin, "https://b");
}

TEST_F(Kubeconfig, AServiceAccountGivesItsNamespaceAndTokenFile) {
  EXPECT_THAT(Failure(kube::LoadServiceAccount(folder_.path(), "::1", "443")), HasSubstr("not mounted"));
  folder_.Write({{"ca.crt", "ca"}, {"namespace", "shop\n"}});
  const auto config = Must(kube::LoadServiceAccount(folder_.path(), "::1", "443"));
  EXPECT_EQ(config.origin, "https://[::1]:443");
  EXPECT_EQ(config.ns, "shop");
  EXPECT_EQ(config.token_file, folder_ / "token");
}

}  // namespace
}  // namespace weft::test::config_test
