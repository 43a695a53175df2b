#include "e2e/actions/fixture.h"

#include <fmt/format.h>

namespace weft::test {

std::string ActionYaml(const std::string& name, const std::string& spec) {
  return fmt::format(
      "---\napiVersion: weft.dev/v1alpha1\nkind: InstanceAction\nmetadata: {{name: {}}}\nspec: {{{}}}\n",
      name, spec);
}

std::string SourceYaml(const std::string& url) {
  return fmt::format(
      "---\napiVersion: weft.dev/v1alpha1\nkind: SyncSource\nmetadata: {{name: records}}\n"
      "spec: {{url: '{}', interval: 1h}}\n",
      url);
}

std::string RecordYaml(const std::string& ns, const std::string& pin, const std::string& more) {
  return fmt::format(
      "nodeType: Hosting/Deployment\ncontent:\n  namespace: {}\n  imageRepository: registry.example/web\n"
      "  pinnedImageTag: '{}'\n{}",
      ns, pin, more);
}

std::string StateIn(const Json& status) {
  return status.is_object() ? status.value("phase", "") + ' ' + status.value("reason", "") : "";
}

bool HasFinished(const Json& status) { return status.contains("finishedAt"); }

void GrantedCluster::SetUp() {
  ClusterTest::SetUp();
  if (IsSkipped()) return;
  ops_ = cluster().NewNamespace("ops");
  shop_ = cluster().NewNamespace("shop");
  release_.emplace(cluster(), ops_, fmt::format("actions: {{grants: [{{from: {}, to: {}}}]}}", ops_, shop_));
}

std::string GrantedCluster::Path(const std::string& plural, const std::string& name) const {
  const char* group = plural == "deployments" ? "apis/apps"
                      : plural == "ingresses" ? "apis/networking.k8s.io"
                                              : "api";
  return fmt::format("/{}/v1/namespaces/{}/{}{}{}", group, shop_, plural, name.empty() ? "" : "/", name);
}

Json GrantedCluster::Object(const std::string& plural, const std::string& name) const {
  return cluster().Get(Path(plural, name));
}

std::map<std::string, std::string> GrantedCluster::Versions() const {
  std::map<std::string, std::string> versions;
  for (const std::string plural : {"deployments", "services", "ingresses", "persistentvolumeclaims"}) {
    const Json list = Object(plural, "");
    for (const Json& item : list["items"]) {
      versions[plural + '/' + item["metadata"].value("name", "")] = item["metadata"]["resourceVersion"];
    }
  }
  return versions;
}

// The operator may delete an object at any moment, so these writes are allowed to miss.
void GrantedCluster::PlayControllers() const {
  if (const Json deployment = Object("deployments"); !deployment.is_null()) {
    Json status = {{"observedGeneration", deployment["metadata"]["generation"]}};
    for (const char* count : {"replicas", "updatedReplicas", "readyReplicas", "availableReplicas"}) {
      status[count] = deployment["spec"]["replicas"];
    }
    std::ignore = cluster().Call("PATCH", Path("deployments") + "/status", DumpJson({{"status", status}}));
  }
  const Json claims = Object("persistentvolumeclaims", "");
  for (const Json& claim : claims["items"]) {
    if (!claim["metadata"].contains("deletionTimestamp")) continue;
    std::ignore = cluster().Call("PATCH", Path("persistentvolumeclaims", claim["metadata"]["name"]),
                                 R"({"metadata": {"finalizers": null}})");
  }
}

}  // namespace weft::test
