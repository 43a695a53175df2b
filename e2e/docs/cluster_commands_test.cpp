#include <algorithm>

#include "e2e/docs/markdown.h"
#include "e2e/docs/reader.h"
#include "e2e/support/cluster.h"
#include "tests/support/expect.h"

namespace weft::test::cluster_commands_test {

constexpr std::string_view kInstallInShop = "helm install weft charts/weft -n shop --create-namespace\n";

// Each page gets a cluster of its own, in which nothing is installed.
void Follow(const std::string& page, const std::string& given) {
  const std::string markdown = Must(ReadFile(page));
  ASSERT_TRUE(std::ranges::count(CodeBlocksIn(markdown), "sh cluster", &CodeBlock::info));
  const Cluster cluster;
  const Reader reader{.mark = "sh cluster",
                      .before = "source e2e/docs/without_a_node.sh\n" + given,
                      .environment = cluster.Tool("kubectl", {}).environment};
  const std::string transcript = reader.FailureIn(markdown);
  EXPECT_TRUE(transcript.empty()) << transcript;
}

using OnACluster = ClusterTest;

TEST_F(OnACluster, TheDeploymentGuideWorks) { Follow("docs/deployment.md", "TOKEN=secret"); }

TEST_F(OnACluster, TheAccessExampleWorks) { Follow("docs/access.md", "kubectl create namespace shop"); }

TEST_F(OnACluster, TheSshSecretIsMade) { Follow("docs/git.md", "touch deploy_key"); }

TEST_F(OnACluster, TheActionExampleWorks) {
  Follow("docs/instanceaction.md",
         std::string(kInstallInShop) +
             "sed -n '/^apiVersion/,/^```/{/^```/q;p}' docs/instanceaction.md >provision-build.yaml");
}

TEST_F(OnACluster, TheRunbooksWork) {
  Follow("docs/monitoring.md", R"(
helm install weft charts/weft -n weft --create-namespace
kubectl wait --for=condition=Established -f manifests/crds
kubectl create namespace shop
kubectl apply -f - <<EOF
{apiVersion: weft.dev/v1alpha1, kind: SyncSource, metadata: {name: catalog, namespace: shop},
 spec: {directory: $HOME/manifests/demo/content/catalog, partition: Catalog}}
---
{apiVersion: weft.dev/v1alpha1, kind: InstanceAction, metadata: {name: restart-web, namespace: shop},
 spec: {requestedAction: Restart, deployment: Deployments/web}}
---
{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: weft, namespace: weft}}
EOF
kubectl -n shop wait --for=condition=Ready syncsource/catalog
)");
}

}  // namespace weft::test::cluster_commands_test
