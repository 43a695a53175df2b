#include "kube/config.h"

#include <fmt/format.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/base64.h"
#include "base/fields.h"
#include "base/file.h"
#include "base/text.h"
#include "base/yaml.h"
#include "resource/key.h"

namespace weft::kube {
namespace {

constexpr std::string_view kUseProxy =
    "is not supported; run `kubectl proxy` and use a kubeconfig whose server is http://127.0.0.1:8001";

struct KubeconfigFile {
  std::filesystem::path path;
  Document document;
};

// A named cluster, user or context. Relative paths in it start from `folder`.
struct Section {
  Fields fields;
  std::filesystem::path folder;
};

Result<std::vector<KubeconfigFile>> ReadKubeconfigs(const std::vector<std::filesystem::path>& paths) {
  std::vector<KubeconfigFile> files;
  for (const auto& path : paths) {
    const auto text = ReadFile(path);
    if (!text) return Fail(text);
    auto documents = ParseYaml(*text, Lines::kKeep);
    if (!documents) return Fail(documents, path.native());
    if (!documents->empty()) files.push_back({path, std::move(documents->front())});
  }
  return files;
}

Result<std::string> CurrentContext(const std::vector<KubeconfigFile>& files) {
  for (const auto& file : files) {
    Fields top(file.document, file.path);
    std::string name = top.Text("current-context").value_or("");
    if (const auto read = top.Finish(); !read) return Fail(read);
    if (!name.empty()) return name;
  }
  return Fail(kInvalidConfig,
              "the kubeconfig has no current-context; set one with `kubectl config use-context`");
}

Result<Section> FindSection(const std::vector<KubeconfigFile>& files, const std::string& kind,
                            const std::string& name) {
  for (const auto& file : files) {
    Fields top(file.document, file.path);
    for (Fields& entry : top.Objects(kind + "s")) {
      if (entry.Text("name") != name) continue;
      if (auto fields = entry.Object(kind)) return Section{*fields, file.path.parent_path()};
    }
    if (const auto read = top.Finish(); !read) return Fail(read);
  }
  return Fail(kInvalidConfig, fmt::format("the kubeconfig has no {} named {}", kind, Quoted(name)));
}

// From the field NAME-data, or else from the file that NAME gives.
std::string ReadPem(Section& section, const std::string& name) {
  if (const auto data = section.fields.Text(name + "-data").value_or(""); !data.empty()) {
    const auto pem = DecodeBase64(data);
    if (!pem) section.fields.Reject(name + "-data", "is not base64");
    return pem.value_or("");
  }
  const auto file = section.fields.Text(name).value_or("");
  if (file.empty()) return {};
  const auto pem = ReadFile(section.folder / file);
  if (!pem) section.fields.Reject(name, pem.error().message);
  return pem.value_or("");
}

// False unless it is an HTTP or HTTPS URL without credentials. As in kubectl, the scheme may be left out.
bool SetServer(Config& config, std::string_view url) {
  const auto scheme_end = url.find("://");
  const bool has_scheme = scheme_end != std::string_view::npos;
  const std::string scheme = has_scheme ? FoldCase(url.substr(0, scheme_end)) : "https";
  if (has_scheme) url.remove_prefix(scheme_end + 3);
  while (url.ends_with('/')) url.remove_suffix(1);
  const std::string_view authority = url.substr(0, url.find('/'));
  const bool bracketed = authority.starts_with('[');
  const auto host_end = bracketed ? authority.find(']') : authority.find(':');
  if (bracketed && host_end == std::string_view::npos) return false;
  config.server_name = bracketed ? authority.substr(1, host_end - 1) : authority.substr(0, host_end);
  config.origin = fmt::format("{}://{}", scheme, authority);
  config.path_prefix = url.substr(authority.size());
  const auto port = authority.substr(config.server_name.size() + (bracketed ? 2 : 0));
  const bool port_is_valid =
      port.empty() || (port.size() >= 2 && port.size() <= 6 && port[0] == ':' &&
                       port.find_first_not_of("0123456789", 1) == std::string_view::npos);
  return (scheme == "https" || scheme == "http") && !config.server_name.empty() && port_is_valid &&
         url.find_first_of("@?# ") == std::string_view::npos;
}

Result<> ReadCluster(Section cluster, Config& config) {
  Fields& fields = cluster.fields;
  if (!SetServer(config, Trim(fields.RequiredText("server")))) {
    fields.Reject("server", "expected https://HOST:PORT");
  }
  if (auto name = fields.Text("tls-server-name").value_or(""); !name.empty()) config.server_name = name;
  config.ca = ReadPem(cluster, "certificate-authority");
  config.skip_verification = fields.Flag("insecure-skip-tls-verify").value_or(false);
  if (config.skip_verification && !config.ca.empty()) {
    fields.Reject("insecure-skip-tls-verify", "cannot be combined with a certificate authority");
  }
  if (!fields.Text("proxy-url").value_or("").empty()) fields.Reject("proxy-url", kUseProxy);
  return fields.Finish();
}

Result<> ReadUser(Section user, Config& config) {
  Fields& fields = user.fields;
  config.certificate = ReadPem(user, "client-certificate");
  config.key = ReadPem(user, "client-key");
  if (config.certificate.empty() != config.key.empty()) {
    fields.Reject("", "needs both a client certificate and its key");
  }
  config.token = Trim(fields.Text("token").value_or(""));
  if (auto file = fields.Text("tokenFile").value_or(""); !file.empty())
    config.token_file = user.folder / file;
  if (config.certificate.empty() && config.token.empty() && config.token_file.empty()) {
    for (const char* plugin : {"exec", "auth-provider"}) {
      if (fields.Object(plugin)) fields.Reject(plugin, fmt::format("a credential plugin {}", kUseProxy));
    }
    if (fields.Text("username")) fields.Reject("username", kUseProxy);
  }
  // Ignoring it would act with more rights than the file asks for.
  if (fields.Text("as")) fields.Reject("as", fmt::format("impersonation {}", kUseProxy));
  return fields.Finish();
}

Result<Config> ReadContext(const std::vector<KubeconfigFile>& files) {
  const auto current = CurrentContext(files);
  if (!current) return Fail(current);
  auto context = FindSection(files, "context", *current);
  if (!context) return Fail(context);
  Config config;
  config.ns = context->fields.Text("namespace").value_or("");
  if (config.ns.empty()) config.ns = resource::kDefaultNamespace;
  const std::string cluster_name = context->fields.RequiredText("cluster");
  const std::string user_name = context->fields.Text("user").value_or("");
  if (const auto read = context->fields.Finish(); !read) return Fail(read);

  const auto cluster = FindSection(files, "cluster", cluster_name);
  if (!cluster) return Fail(cluster);
  if (const auto read = ReadCluster(*cluster, config); !read) return Fail(read);
  // As in kubectl, credentials are never sent without TLS.
  if (user_name.empty() || config.origin.starts_with("http://")) return config;
  const auto user = FindSection(files, "user", user_name);
  if (!user) return Fail(user);
  if (const auto read = ReadUser(*user, config); !read) return Fail(read);
  return config;
}

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace

Result<Config> LoadKubeconfig(const std::vector<std::filesystem::path>& files) {
  const auto documents = ReadKubeconfigs(files);
  auto config = documents ? ReadContext(*documents) : Fail(documents);
  if (!config) return Fail(kInvalidConfig, config.error().message);
  return config;
}

Result<Config> LoadServiceAccount(const std::filesystem::path& folder, const std::string& host,
                                  const std::string& port) {
  Config config{.token_file = folder / "token"};
  if (!SetServer(config, fmt::format("{}:{}", host.contains(':') ? "[" + host + "]" : host, port))) {
    return Fail(kInvalidConfig, "KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT give no address");
  }
  const auto ca = ReadFile(folder / "ca.crt");
  const auto ns = ReadFile(folder / "namespace");
  if (!ca || !ns) {
    return Fail(kInvalidConfig,
                "the pod's service account is not mounted: " + (ca ? ns : ca).error().message);
  }
  config.ca = *ca;
  config.ns = Trim(*ns);
  return config;
}

Result<Config> DiscoverConfig() {
  std::error_code counts_as_absent;
  if (const std::string list = Environment("KUBECONFIG"); !list.empty()) {
    std::vector<std::filesystem::path> files;
    for (const auto name : Split(list, ':')) {
      if (std::filesystem::exists(name, counts_as_absent)) files.emplace_back(name);
    }
    if (files.empty()) return Fail(kInvalidConfig, "no file in KUBECONFIG exists: " + Quoted(list));
    return LoadKubeconfig(files);
  }
  if (const std::string host = Environment("KUBERNETES_SERVICE_HOST"); !host.empty()) {
    return LoadServiceAccount("/var/run/secrets/kubernetes.io/serviceaccount", host,
                              Environment("KUBERNETES_SERVICE_PORT"));
  }
  const std::filesystem::path home = Environment("HOME") + "/.kube/config";
  if (std::filesystem::exists(home, counts_as_absent)) return LoadKubeconfig({home});
  return Fail(kInvalidConfig,
              "found no cluster: this is not a pod, and there is no ~/.kube/config; give --kubeconfig");
}

}  // namespace weft::kube
