#include "e2e/support/cluster.h"

#include <fmt/format.h>
#include <httplib.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "base/base64.h"
#include "base/digest.h"
#include "base/text.h"
#include "tests/support/certificate.h"
#include "tests/support/expect.h"

namespace weft::test {
namespace {

std::string ClusterProgram(const std::string& name) {
  const char* folder = std::getenv("KUBEBUILDER_ASSETS");
  return fmt::format("{}/{}", folder ? folder : "/nonexistent", name);
}

std::string OutputOfTool(const Exit& exit, const std::string& program) {
  if (exit.code != 0) throw std::runtime_error(program + " failed: " + exit.err + exit.out);
  return exit.out;
}

std::string KubeconfigText(const std::string& server, const std::string& ca_file, const Json& user,
                           const std::string& ns) {
  const auto named = [](const char* kind, const Json& value) {
    return Json::array({{{"name", "test"}, {kind, value}}});
  };
  return DumpJson(
      {{"apiVersion", "v1"},
       {"kind", "Config"},
       {"current-context", "test"},
       {"clusters", named("cluster", {{"server", server}, {"certificate-authority", ca_file}})},
       {"users", named("user", user)},
       {"contexts", named("context", {{"cluster", "test"}, {"user", "test"}, {"namespace", ns}})}},
      2);
}

}  // namespace

bool Cluster::Available() {
  return std::ranges::all_of(std::array{"etcd", "kube-apiserver", "kubectl", "helm"},
                             [](const char* name) { return std::filesystem::exists(ClusterProgram(name)); });
}

Cluster& Cluster::Shared() {
  static Cluster cluster;
  static std::once_flag crds;
  std::call_once(crds, [] {
    cluster.Kubectl({"apply", "--server-side", "-f", "manifests/crds"});
    cluster.Kubectl({"wait", "--for=condition=Established", "--timeout=60s", "-f", "manifests/crds"});
  });
  return cluster;
}

Cluster::Cluster() : port_(FreePort()), etcd_port_(FreePort()), admin_token_(RandomHex(16)) {
  Sh({"openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", folder_ / "accounts.key"});
  MakeCertificate("/CN=test-cluster", ca_file(), key_file());
  folder_.Write({{"tokens.csv", admin_token_ + ",admin,admin,system:masters\n"}});
  Must(WriteFile(kubeconfig(), KubeconfigText(url(), ca_file(), {{"token", admin_token_}}, "default"), 0600));
  const std::string clients = fmt::format("http://127.0.0.1:{}", etcd_port_);
  const std::string peers = fmt::format("http://127.0.0.1:{}", FreePort());
  etcd_ = std::make_unique<Process>(Command{
      {ClusterProgram("etcd"), "--data-dir=" + folder_ / "etcd", "--listen-client-urls=" + clients,
       "--advertise-client-urls=" + clients, "--listen-peer-urls=" + peers,
       "--initial-advertise-peer-urls=" + peers, "--initial-cluster=default=" + peers, "--unsafe-no-fsync"}});
  StartApiServer();
}

Cluster::~Cluster() = default;

void Cluster::StopApiServer() { api_server_.reset(); }

void Cluster::StartApiServer() {
  api_server_ = std::make_unique<Process>(Command{{
      ClusterProgram("kube-apiserver"), fmt::format("--etcd-servers=http://127.0.0.1:{}", etcd_port_),
      "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", fmt::format("--secure-port={}", port_),
      "--endpoint-reconciler-type=none", "--tls-cert-file=" + ca_file(),
      "--tls-private-key-file=" + key_file(), "--client-ca-file=" + ca_file(),
      "--token-auth-file=" + folder_ / "tokens.csv", "--authorization-mode=RBAC",
      "--service-account-issuer=https://kubernetes.default.svc",
      "--service-account-key-file=" + folder_ / "accounts.key",
      "--service-account-signing-key-file=" + folder_ / "accounts.key",
      "--service-cluster-ip-range=10.96.0.0/16",
      "--feature-gates=WatchList=false",  // It needs a newer etcd than 3.4.
  }});
  const auto ready = [&] {
    return Call("GET", "/readyz").status == 200 && Call("GET", "/api/v1/namespaces/default").status == 200;
  };
  const auto died = [&] { return !api_server_->Running() || !etcd_->Running(); };
  if (!Eventually([&] { return died() || ready(); }, std::chrono::minutes(3)) || died()) {
    throw std::runtime_error("the API server did not start:\n" + etcd_->Log() + api_server_->Log());
  }
}

std::string Cluster::url() const { return fmt::format("https://127.0.0.1:{}", port_); }

Command Cluster::Tool(const std::string& program, std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), ClusterProgram(program));
  return {.arguments = std::move(arguments),
          .environment = {{"KUBECONFIG", kubeconfig()},
                          {"KUBECACHEDIR", folder_ / "kubectl-cache"},
                          {"HELM_CACHE_HOME", folder_ / "helm"},
                          {"HELM_CONFIG_HOME", folder_ / "helm"},
                          {"HELM_DATA_HOME", folder_ / "helm"}}};
}

Exit Cluster::RunTool(const std::string& program, std::vector<std::string> arguments,
                      std::string input) const {
  Command command = Tool(program, std::move(arguments));
  command.input = std::move(input);
  return Must(RunCommand(command));
}

Exit Cluster::TryKubectl(std::vector<std::string> arguments, std::string input) const {
  return RunTool("kubectl", std::move(arguments), std::move(input));
}

Exit Cluster::TryHelm(std::vector<std::string> arguments, std::string input) const {
  return RunTool("helm", std::move(arguments), std::move(input));
}

std::string Cluster::Kubectl(std::vector<std::string> arguments, std::string input) const {
  return OutputOfTool(TryKubectl(std::move(arguments), std::move(input)), "kubectl");
}

std::string Cluster::Helm(std::vector<std::string> arguments, std::string input) const {
  return OutputOfTool(TryHelm(std::move(arguments), std::move(input)), "helm");
}

void Cluster::Apply(const std::string& ns, const std::string& yaml) const {
  Kubectl({"apply", "--namespace", ns, "-f", "-"}, yaml);
}

HttpAnswer Cluster::Call(const std::string& method, const std::string& target,
                         const std::string& body) const {
  httplib::Client client(url());
  client.set_ca_cert_path(ca_file());
  client.set_tcp_nodelay(true);
  client.set_url_encode(false);
  client.set_read_timeout(std::chrono::seconds(60));
  httplib::Request request;
  request.method = method;
  request.path = target;
  request.body = body;
  request.set_header("Authorization", "Bearer " + admin_token_);
  request.set_header("Content-Type", method == "PATCH" ? "application/merge-patch+json" : "application/json");
  const auto answer = client.send(request);
  return answer ? HttpAnswer{answer->status, answer->body} : HttpAnswer();
}

Json Cluster::Must2xx(const std::string& method, const std::string& target, const Json& body) const {
  const HttpAnswer answer = Call(method, target, body.is_null() ? "" : DumpJson(body));
  if (answer.status / 100 != 2) {
    throw std::runtime_error(fmt::format("{} {}: {} {}", method, target, answer.status, answer.body));
  }
  return Json::parse(answer.body);
}

Json Cluster::Get(const std::string& target) const {
  const HttpAnswer answer = Call("GET", target);
  if (answer.status == 404) return nullptr;
  if (answer.status != 200)
    throw std::runtime_error(fmt::format("GET {}: {} {}", target, answer.status, answer.body));
  return Json::parse(answer.body);
}

std::string Cluster::NewNamespace(const std::string& stem) const {
  static std::atomic<int> count;
  std::string name = fmt::format("{}-{}", stem, ++count);
  Must2xx(
      "POST", "/api/v1/namespaces",
      {{"metadata", {{"name", name}, {"labels", {{"pod-security.kubernetes.io/enforce", "restricted"}}}}}});
  return name;
}

std::string Cluster::Token(const std::string& ns, const std::string& account) const {
  return Must2xx("POST", fmt::format("/api/v1/namespaces/{}/serviceaccounts/{}/token", ns, account),
                 {{"spec", Json::object()}})["status"]["token"];
}

Release::Release(const Cluster& cluster, std::string ns, const std::string& values)
    : cluster_(cluster), ns_(std::move(ns)) {
  cluster_.Helm({"install", ns_, "charts/weft", "--namespace", ns_, "--values", "-", "--set",
                 "crds.install=false,fullnameOverride=" + name()},
                values);
  SetToken(cluster_.Token(ns_, name()));
  SetServer(cluster_.url());
}

std::string Release::HostPath(const std::string& in_pod) const { return root_.path().string() + in_pod; }

std::string Release::store() const { return HostPath("/var/lib/weft/weft.db"); }

void Release::SetToken(const std::string& token) const { root_.Write({{"token", token}}); }

void Release::SetServer(const std::string& url) const {
  root_.Write({{"kubeconfig", KubeconfigText(url, cluster_.ca_file(), {{"tokenFile", "token"}}, ns_)}});
}

Files Release::SecretFiles(const std::string& secret) const {
  const Json object =
      cluster_.Must2xx("GET", fmt::format("/api/v1/namespaces/{}/secrets/{}", ns_, secret), nullptr);
  Files files;
  for (const auto& item : object.at("data").items())
    files[item.key()] = DecodeBase64(item.value().get<std::string>());
  return files;
}

std::vector<std::string> Release::Mount(const Json& pod) const {
  std::vector<std::string> mounted;
  for (const Json& mount : pod["containers"][0]["volumeMounts"]) {
    const std::string path = mounted.emplace_back(mount["mountPath"]);
    std::filesystem::create_directories(HostPath(path));
    for (const Json& volume : pod["volumes"]) {
      if (volume["name"] != mount["name"] || !volume.contains("secret")) continue;
      for (const auto& [key, value] : SecretFiles(volume["secret"]["secretName"])) {
        root_.Write({{path.substr(1) + '/' + key, value}});
      }
    }
  }
  return mounted;
}

std::unique_ptr<Operator> Release::Start(const std::vector<std::string>& extra) const {
  const Json pod = cluster_.Get(fmt::format("/apis/apps/v1/namespaces/{}/deployments/{}", ns_, name()))
                       .at("/spec/template/spec"_json_pointer);
  const Json& container = pod["containers"][0];
  const std::vector<std::string> mounted = Mount(pod);
  // The chart writes each flag as --name=value.
  const auto on_host = [&](const std::string& text) {
    const std::size_t start = text.starts_with("--") ? text.find('=') + 1 : 0;
    const std::string value = text.substr(start);
    const bool inside =
        std::ranges::any_of(mounted, [&](const auto& path) { return (value + '/').starts_with(path + '/'); });
    return inside ? text.substr(0, start) + HostPath(value) : text;
  };

  std::vector<std::string> arguments;
  for (const std::string argument : container["args"]) {
    if (argument == "run" || argument.starts_with("--api-addr=") || argument.starts_with("--metrics-addr="))
      continue;
    arguments.push_back(on_host(argument));
  }
  arguments.insert(arguments.end(), extra.begin(), extra.end());

  std::map<std::string, std::optional<std::string>> environment{{"KUBECONFIG", root_ / "kubeconfig"}};
  for (const Json& variable : container.value("env", Json::array())) {
    const Json secret = variable.value("/valueFrom/secretKeyRef"_json_pointer, Json());
    environment[variable["name"]] = secret.is_null() ? on_host(variable.value("value", ""))
                                                     : SecretFiles(secret["name"]).at(secret["key"]);
  }
  return std::make_unique<Operator>(std::move(arguments), std::move(environment));
}

}  // namespace weft::test
