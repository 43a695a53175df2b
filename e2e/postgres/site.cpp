#include "e2e/postgres/site.h"

#include <fmt/format.h>

#include "tests/support/expect.h"

namespace weft::test {

HttpAnswer CallNode(const Operator& weft, const std::string& method, const std::string& path,
                    const std::string& body) {
  return weft.Api(method, "/api/v1/nodes/" + path, kRootToken, body);
}

// A query, since waiting for a node with point reads would open its breaker window.
std::string NameThrough(const Operator& weft, const std::string& path) {
  const HttpAnswer answer = weft.Api("GET", "/api/v1/query?q=path:" + path, kRootToken);
  if (answer.status != 200) return std::to_string(answer.status);
  return Json::parse(answer.body).value("/items/0/name"_json_pointer, "absent");
}

bool GetsName(const Operator& weft, const std::string& path, const std::string& name) {
  return Eventually([&] { return NameThrough(weft, path) == name; }, std::chrono::minutes(2));
}

std::string NodeFile(const std::string& name, const std::string& type) {
  return DumpJson({{"nodeType", type}, {"name", name}});
}

Site::Site(StoreKind kind)
    : location_(kind == StoreKind::kSqlite ? folder_ / "mesh.db" : PostgresServer::Shared().NewStore()) {
  folder_.Write(
      {{"tokens.csv", kRootToken + ",root,1,weft:admins\n"},
       {"manifests/hook.yaml",
        "{apiVersion: v1, kind: Secret, metadata: {name: hook}, stringData: {token: " + kRootToken + "}}"},
       {"none/.keep", ""}});
}

void Site::AddSource(const std::string& name, const std::string& url, const std::string& interval) const {
  const Json spec = {{"url", url},
                     {"partition", name},
                     {"interval", interval},
                     {"maxPrunePercent", 100},
                     {"webhookSecretRef", {{"name", "hook"}}}};
  const Json source = {{"apiVersion", "weft.dev/v1alpha1"},
                       {"kind", "SyncSource"},
                       {"metadata", {{"name", name}}},
                       {"spec", spec}};
  folder_.Write({{"manifests/" + name + ".yaml", DumpJson(source)}});
}

std::unique_ptr<Operator> Site::StartIn(const std::string& manifests) const {
  return std::make_unique<Operator>(
      std::vector<std::string>{"-f", folder_ / manifests, "--token-file", folder_ / "tokens.csv",
                               "--cache-dir", folder_ / "cache"},
      std::map<std::string, std::optional<std::string>>{{"WEFT_STORE", location_}});
}

std::string Site::Baseline(const std::string& source) const { return BaselineIn(location_, source); }

std::string BaselineIn(const std::string& location, const std::string& source) {
  return WeftJson({"status", source, "--store", location}).value("/status/baseline"_json_pointer, "");
}

WriteBarrier::WriteBarrier(const std::string& url)
    : address_(Must(store::PostgresAddress::Parse(url))),
      connection_(Must(store::PostgresConnection::Open(address_, "BEGIN; LOCK weft_nodes IN SHARE MODE"))) {}

bool WriteBarrier::Holds(int transactions) const {
  return Eventually([&] {
    return Must(connection_->Number("SELECT count(*) FROM pg_locks WHERE NOT granted")) >= transactions;
  });
}

}  // namespace weft::test
