#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/yaml.h"
#include "e2e/support/cluster.h"
#include "tests/support/expect.h"

namespace weft::test::chart_test {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr const char* kEverySwitch = R"(
replicaCount: 2
watchNamespaces: [default]
selector: shard=a
store: {postgres: {existingSecret: database}}
auth: {tokenFile: {existingSecret: tokens}, admins: ["ops: lead"], tokenReview: true}
tls: {existingSecret: certificate}
actions: {grants: [{from: default, to: default}], recordHomes: [Records]}
imagePullSecrets: [{name: registry}]
nodeSelector: {disk: ssd}
tolerations: [{operator: Exists}]
priorityClassName: system-cluster-critical
extraEnv: [{name: TZ, value: UTC}]
extraArgs: [--workers=2]
extraVolumes: [{name: seed, configMap: {name: seed}}]
extraVolumeMounts: [{name: seed, mountPath: /seed}]
bindAddress: "::"
)";

class Chart : public ClusterTest {
 protected:
  static Exit Template(const std::string& values, const std::string& ns = "default") {
    return cluster().TryHelm({"template", "weft", "charts/weft", "--namespace", ns, "--values", "-"}, values);
  }
  static std::multimap<std::string, Json> RenderedByKind(const std::string& values,
                                                         const std::string& ns = "default") {
    const Exit exit = Template(values, ns);
    EXPECT_EQ(exit.code, 0) << exit.err;
    std::multimap<std::string, Json> objects;
    for (const Document& document : Must(ParseYaml(exit.out)))
      objects.emplace(document.value->at("kind"), *document.value);
    return objects;
  }
  // Asks the server whether it would admit the pod. Its service account and priority class are not the
  // question.
  static HttpAnswer Admit(const std::string& ns, Json spec) {
    std::ignore = cluster().Call("POST", fmt::format("/api/v1/namespaces/{}/serviceaccounts", ns),
                                 R"({"metadata":{"name":"default"}})");
    spec.erase("serviceAccountName");
    spec.erase("priorityClassName");
    return cluster().Call("POST",
                          fmt::format("/api/v1/namespaces/{}/pods?dryRun=All&fieldValidation=Strict", ns),
                          DumpJson({{"metadata", {{"name", "pod"}}}, {"spec", spec}}));
  }
  static bool May(const std::string& account_ns, const Json& attributes) {
    const Json spec = {{"user", fmt::format("system:serviceaccount:{}:weft", account_ns)},
                       {"resourceAttributes", attributes}};
    return cluster().Must2xx("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews",
                             {{"spec", spec}})["status"]["allowed"];
  }
};

TEST_F(Chart, LintsAndInstallsWithEverySwitch) {
  cluster().Helm({"lint", "--strict", "charts/weft"});
  cluster().Helm({"lint", "--strict", "charts/weft", "--values", "-"}, kEverySwitch);
  const Release release(cluster(), cluster().NewNamespace("chart"), kEverySwitch);
  const Json deployment =
      cluster().Get(fmt::format("/apis/apps/v1/namespaces/{}/deployments/weft", release.ns()));
  EXPECT_EQ(deployment["spec"]["strategy"]["type"], "RollingUpdate");
  EXPECT_THAT(deployment["spec"]["template"]["spec"]["containers"][0]["args"].get<std::vector<std::string>>(),
              testing::IsSupersetOf({"--admin=ops: lead", "--grant=default=default", "--api-addr=[::]:8080",
                                     "--selector=shard=a"}));
  EXPECT_FALSE(cluster()
                   .Get(fmt::format("/apis/policy/v1/namespaces/{}/poddisruptionbudgets/weft", release.ns()))
                   .is_null());
  EXPECT_TRUE(cluster()
                  .Get(fmt::format("/api/v1/namespaces/{}/persistentvolumeclaims/weft", release.ns()))
                  .is_null());
}

TEST_F(Chart, ItsPodsPassRestrictedAdmission) {
  const std::string ns = cluster().NewNamespace("chart");
  const auto deployed = [](const auto& objects) {
    return objects.find("Deployment")->second["spec"]["template"]["spec"];
  };
  EXPECT_THAT(Admit(ns, deployed(RenderedByKind("hostNetwork: true"))).body,
              HasSubstr("violates PodSecurity"));
  for (const char* values : {"", kEverySwitch}) {
    const auto objects = RenderedByKind(values);
    for (const Json& pod : {deployed(objects), objects.find("Pod")->second["spec"]}) {
      const HttpAnswer answer = Admit(ns, pod);
      EXPECT_EQ(answer.status, 201) << answer.body;
      EXPECT_EQ(pod["containers"][0]["securityContext"]["readOnlyRootFilesystem"], true);
    }
  }
}

TEST_F(Chart, RefusesBadValuesAndNamesThem) {
  for (const auto& [values, named] :
       {std::pair{"replicaCount: 2", "store.postgres.existingSecret"},
        {"replicaCount: many", "replicaCount"},
        {"replicas: 1", "replicas"},
        {"image: {pullPolicy: Sometimes}", "pullPolicy"},
        {"image: {tag: 1.10}", "tag"},
        {"watchNamespaces: [Shop]", "watchNamespaces"},
        {"store: {persistence: {size: 8}}", "size"},
        {"actions: {grants: [{from: default}]}", "grants"},
        {"actions: {grants: [{from: ops, to: shop}]}", "add it to watchNamespaces"},
        {"ports: {metrics: 8080}", "must differ"}}) {
    const Exit exit = Template(values);
    EXPECT_NE(exit.code, 0) << values;
    EXPECT_THAT(exit.err, HasSubstr(named));
  }
}

TEST_F(Chart, GrantsNothingClusterWideUnlessAsked) {
  EXPECT_EQ(RenderedByKind("auth: {tokenReview: true}").count("ClusterRoleBinding"), 1);
  EXPECT_EQ(RenderedByKind("watchAllNamespaces: true").count("ClusterRoleBinding"), 1);
  EXPECT_EQ(RenderedByKind("watchNamespaces: [shop]").count("ClusterRoleBinding"), 0);

  const std::string ns = cluster().NewNamespace("chart");
  const Release release(cluster(), ns);
  const auto may = [&](const char* verb, const char* group, const char* resource, const std::string& where,
                       const char* name = "") {
    return May(
        ns, {{"verb", verb}, {"group", group}, {"resource", resource}, {"namespace", where}, {"name", name}});
  };
  ASSERT_TRUE(Eventually([&] {
    return may("get", "", "secrets", ns) && may("update", "coordination.k8s.io", "leases", ns, "weft");
  }));
  EXPECT_FALSE(may("list", "", "secrets", ns));
  EXPECT_FALSE(may("get", "", "secrets", "default"));
  EXPECT_FALSE(may("update", "coordination.k8s.io", "leases", ns, "another"));
  EXPECT_FALSE(may("delete", "weft.dev", "syncsources", ns));
  EXPECT_FALSE(may("patch", "apps", "deployments", ns));
}

// The CRDs are cluster-wide, so this test has a cluster of its own.
TEST_F(Chart, APackageUpgradesItsCrdsAndLeavesThemAndTheDataBehind) {
  const Cluster own;
  const Workspace work;
  const std::string ns = own.NewNamespace("chart");
  own.Helm({"package", "charts/weft", "--destination", work.path(), "--version", "1.0.0"});
  EXPECT_THAT(own.Helm({"install", "weft", work / "weft-1.0.0.tgz", "--namespace", ns}),
              HasSubstr("kind: SyncSource"));
  own.Kubectl({"wait", "--for=condition=Established", "crd/syncsources.weft.dev"});
  own.Apply(ns,
            "apiVersion: weft.dev/v1alpha1\nkind: SyncSource\nmetadata: {name: catalog}\nspec: {url: u}\n");

  Sh({"tar", "-xf", work / "weft-1.0.0.tgz", "-C", work.path()});
  const std::string file = "weft/files/crds/syncsources.yaml";
  Json crd = *Must(ParseYaml(Must(ReadFile(work / file)))).at(0).value;
  crd["spec"]["names"]["shortNames"] = {"wss"};
  work.Write({{file, DumpJson(crd)}});
  own.Helm({"package", work / "weft", "--destination", work.path(), "--version", "1.1.0"});
  own.Helm({"upgrade", "weft", work / "weft-1.1.0.tgz", "--namespace", ns});
  const std::string definition =
      "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/syncsources.weft.dev";
  EXPECT_THAT(own.Get(definition)["spec"]["names"]["shortNames"], Contains("wss"));

  own.Helm({"uninstall", "weft", "--namespace", ns});
  EXPECT_TRUE(own.Get(fmt::format("/apis/apps/v1/namespaces/{}/deployments/weft", ns)).is_null());
  for (const std::string& kept :
       {definition, fmt::format("/api/v1/namespaces/{}/persistentvolumeclaims/weft", ns),
        fmt::format("/apis/weft.dev/v1alpha1/namespaces/{}/syncsources/catalog", ns)}) {
    EXPECT_FALSE(own.Get(kept).at("metadata").contains("deletionTimestamp")) << kept;
  }
  own.Helm({"install", "weft", work / "weft-1.1.0.tgz", "--namespace", ns});
}

}  // namespace
}  // namespace weft::test::chart_test
