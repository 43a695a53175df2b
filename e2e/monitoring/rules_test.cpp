#include <map>
#include <nlohmann/json.hpp>
#include <regex>

#include "base/yaml.h"
#include "e2e/monitoring/prometheus.h"
#include "e2e/support/cluster.h"
#include "tests/support/expect.h"

namespace weft::test::rules_test {

using testing::HasSubstr;

TEST(Rules, EachAlertFiresAndStaysQuietAsItsTestsSay) {
  if (!Prometheus::Available()) GTEST_SKIP() << Prometheus::kHowToGet;
  const Exit exit =
      Must(RunCommand({.arguments = {"promtool", "test", "rules", "metrics/alerts_test.yaml"}}));
  EXPECT_EQ(exit.code, 0) << exit.out << exit.err;
}

// What the packaged chart renders as the release "shop" in the namespace "ops".
class MonitoringChart : public testing::Test {
 protected:
  void SetUp() override {
    if (!Cluster::Available()) GTEST_SKIP() << Cluster::kHowToGet;
    if (!Prometheus::Available()) GTEST_SKIP() << Prometheus::kHowToGet;
    helm_ = std::filesystem::path(std::getenv("KUBEBUILDER_ASSETS")) / "helm";
    Sh({helm_, "package", "charts/weft", "--version=1.0.0", "--destination", folder_.path()});
  }

  std::map<std::string, Json> RenderByKind(const std::string& monitoring) const {
    const std::string yaml =
        Sh({helm_, "template", "shop", folder_ / "weft-1.0.0.tgz", "--namespace=ops", "--values=-"},
           "monitoring: " + monitoring);
    std::map<std::string, Json> objects;
    for (const Document& document : Must(ParseYaml(yaml)))
      objects[document.value->at("kind")] = *document.value;
    return objects;
  }

  Workspace folder_;
  std::string helm_;
};

TEST_F(MonitoringChart, NeedsNoMonitoringStackByDefault) {
  const auto objects = RenderByKind("{}");
  EXPECT_TRUE(objects.contains("Service"));
  for (const char* kind : {"ServiceMonitor", "PrometheusRule", "ConfigMap"})
    EXPECT_FALSE(objects.contains(kind));
}

TEST_F(MonitoringChart, TheServiceMonitorFindsTheMetricsPort) {
  auto objects = RenderByKind("{serviceMonitor: {enabled: true, labels: {release: stack}}}");
  Json& monitor = objects["ServiceMonitor"];
  Json& service = objects["Service"];
  EXPECT_EQ(monitor["metadata"]["labels"]["release"], "stack");
  const Json& selector = monitor["spec"]["selector"]["matchLabels"];
  ASSERT_FALSE(selector.empty());
  for (const auto& label : selector.items())
    EXPECT_EQ(service["metadata"]["labels"][label.key()], label.value());
  EXPECT_EQ(monitor["spec"]["endpoints"][0]["port"], "metrics");
  EXPECT_THAT(service["spec"]["ports"].dump(), HasSubstr(R"("name":"metrics")"));
}

TEST_F(MonitoringChart, EveryRuleLooksAtItsOwnReleaseAlone) {
  auto objects = RenderByKind("{prometheusRule: {enabled: true}}");
  ASSERT_EQ(objects["Service"]["metadata"]["name"], "shop-weft");
  const Json& rules = objects["PrometheusRule"]["spec"];
  folder_.Write({{"rules.yaml", DumpJson(rules)}});
  EXPECT_THAT(Sh({"promtool", "check", "rules", folder_ / "rules.yaml"}), HasSubstr("SUCCESS"));

  const std::regex unscoped(R"(\b(weft|leader)_\w+\b(?!\{job="shop-weft", namespace="ops"))");
  for (const Json& group : rules.at("groups")) {
    for (const Json& rule : group.at("rules")) {
      EXPECT_FALSE(std::regex_search(rule.at("expr").get<std::string>(), unscoped)) << rule.at("expr");
    }
  }
}

TEST_F(MonitoringChart, TheDashboardIsShippedAsItIs) {
  Json map = RenderByKind("{dashboard: {enabled: true, labels: {team: ops}}}")["ConfigMap"];
  EXPECT_EQ(map["metadata"]["labels"]["grafana_dashboard"], "1");
  EXPECT_EQ(map["metadata"]["labels"]["team"], "ops");
  EXPECT_EQ(map["data"]["weft.json"], Must(ReadFile("metrics/dashboard.json")));
}

}  // namespace weft::test::rules_test
