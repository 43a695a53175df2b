// Two replicas go through three classic incidents while Prometheus scrapes them. Every figure is then read
// with the dashboard's own queries.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <regex>

#include "base/text.h"
#include "e2e/monitoring/prometheus.h"
#include "e2e/support/cluster.h"
#include "tests/support/expect.h"

namespace weft::test::incidents_test {

using Values = std::map<std::string, double>;

const std::string kTile = "/api/v1/nodes/~learner/_App/Shop";

// As Grafana fills in the variables.
std::string Interpolated(std::string query, const std::string& source) {
  const std::pair<const char*, std::string> variables[] = {{"\\$__rate_interval", "5m"},
                                                           {"\\$job", "weft"},
                                                           {"\\$(source_)?namespace", ".*"},
                                                           {"\\$source", source}};
  for (const auto& [name, value] : variables) query = std::regex_replace(query, std::regex(name), value);
  return query;
}

class Incidents : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    if (IsSkipped()) return;
    if (!Prometheus::Available()) GTEST_SKIP() << Prometheus::kHowToGet;
    ns_ = cluster().NewNamespace("monitoring");
    folder_.Write({{"tokens.csv", "learner-token,learner,1\nadmin-token,admin,2,weft:admins\n"}});
    for (auto& replica : replicas_) {
      replica = std::make_unique<Operator>(std::vector<std::string>{
          "--kubernetes", "--kubeconfig", cluster().kubeconfig(), "--namespace", ns_, "--lease-namespace",
          ns_, "--store", folder_ / "weft.db", "--allow-local", folder_.path(), "--token-file",
          folder_ / "tokens.csv", "--index-grace", "100ms", "--visit-dwell", "10ms"});
    }
    prometheus_.emplace(std::vector{replicas_[0]->metrics_port(), replicas_[1]->metrics_port()});
  }

  void Create(const std::string& kind, const std::string& name, const Json& spec) const {
    cluster().Must2xx("POST", Collection(kind),
                      {{"apiVersion", "weft.dev/v1alpha1"},
                       {"kind", kind},
                       {"metadata", {{"name", name}}},
                       {"spec", spec}});
  }
  std::string Collection(const std::string& kind) const {
    return fmt::format("/apis/weft.dev/v1alpha1/namespaces/{}/{}s", ns_, FoldCase(kind));
  }
  void AwaitStatus(const std::string& kind, const std::string& name, const char* field,
                   const Json& value) const {
    Json object;
    ASSERT_TRUE(Eventually([&] {
      object = cluster().Get(Collection(kind) + "/" + name);
      return object["status"][field] == value;
    })) << object;
  }
  void Sync(const std::string& name, const std::string& partition, const char* outcome) const {
    Create("SyncSource", name, {{"directory", folder_ / name}, {"partition", partition}, {"interval", "1h"}});
    AwaitStatus("SyncSource", name, "outcome", outcome);
  }

  void ExpectPanel(const std::string& title, const Values& expected, const std::string& source = ".*") const {
    const Json& panels = dashboard_.at("panels");
    const auto panel =
        std::ranges::find_if(panels, [&](const Json& each) { return each.at("title") == title; });
    ASSERT_NE(panel, panels.end()) << title;
    const std::string query = Interpolated(panel->at("targets").at(0).at("expr"), source);
    Values shown;
    std::ignore = Eventually([&] { return (shown = prometheus_->Query(query)) == expected; }, Patience());
    EXPECT_EQ(shown, expected) << title;
  }
  static std::chrono::seconds Patience() { return std::chrono::seconds(HasFailure() ? 2 : 60); }

  // Instances sort ahead of their type, a type is missing, and a file is broken.
  void ImportOutOfOrder() const {
    folder_.Write({{"catalog/A/Cap.json", R"({"nodeType": "Shop/Product"})"},
                   {"catalog/A/Hat.json", R"({"nodeType": "Shop/Product"})"},
                   {"catalog/A/Tie.json", R"({"nodeType": "Shop/Product"})"},
                   {"catalog/Product.json", R"({"nodeType": "NodeType"})"},
                   {"catalog/Product/Source/Product.cs", "record Product;"},
                   {"catalog/Welcome.md", "Welcome."},
                   {"orders/Broken.json", "{"},
                   {"orders/First.json", R"({"nodeType": "Billing/Order"})"}});
    Sync("catalog", "Shop", "Imported");
    Sync("orders", "Orders", "ImportedWithContentErrors");
    // Another pass refuses nothing anew.
    cluster().Must2xx("PATCH", Collection("SyncSource") + "/orders",
                      {{"metadata", {{"annotations", {{"weft.dev/requested-at", "again"}}}}}});
    AwaitStatus("SyncSource", "orders", "lastHandledReconcileAt", "again");
    for (const auto& replica : replicas_) {
      const auto put = replica->Api("PUT", "/api/v1/nodes/Orders/Second", "admin-token",
                                    R"({"nodeType": "Billing/Order"})");
      EXPECT_THAT(put.body, testing::HasSubstr("TypeNotRegistered"));
    }
    ExpectPanel("Stages", {{"catalog/" + ns_, 3}}, "catalog");
    ExpectPanel("Nodes by stage", {{"0", 2}, {"1", 1}, {"2", 3}}, "catalog");
    ExpectPanel("Blocked creates", {{"", 1}});
    ExpectPanel("Not Ready", {{"", 1}});
    ExpectPanel("Not Ready", {{"", 0}}, "catalog");
    ExpectPanel("Which source, and why?", {{"ImportedWithContentErrors/orders/" + ns_, 1},
                                           {"blocked/orders/" + ns_, 1},
                                           {"invalid/orders/" + ns_, 1}});
  }

  // A page is opened by someone who never installed its package. That opens no window; polling for the tile
  // does. Gives the number of windows, which is one a replica unless one ran out between two reads.
  double PollForAnAbsentTile() const {
    const auto grant = replicas_[0]->Api(
        "PUT", "/api/v1/nodes/Shop/_Access/Learner", "admin-token",
        R"({"nodeType": "AccessAssignment", "content": {"accessObject": "learner", "roles": [{"role": "Viewer"}]}})");
    EXPECT_LT(grant.status, 300) << grant.body;
    const auto visit =
        replicas_[0]->Api("POST", "/api/v1/apps/Shop/visits", "learner-token", R"({"page": "Shop/Welcome"})");
    EXPECT_LT(visit.status, 300) << visit.body;
    EXPECT_TRUE(Eventually([&] {
      return replicas_[0]
          ->Api("GET", "/api/v1/query?q=path:~learner/_Visit/Shop/Welcome", "learner-token")
          .body.contains("Welcome");
    }));

    double windows = 0;
    for (const auto& replica : replicas_) {
      int reads = 0;
      EXPECT_TRUE(Eventually([&] {
        ++reads;
        EXPECT_EQ(replica->Api("GET", kTile, "learner-token").status, 404);
        return replica->Metric("weft_breaker_fast_fails_total") == 1;
      }));
      windows += reads - 1;
    }
    EXPECT_LT(replicas_[0]->Api("PUT", "/api/v1/apps/Shop", "learner-token").status, 300);
    return windows;
  }

  // An action names a record that is not there, and then one that is.
  void ResolveRecords() const {
    const Json spec = {{"requestedAction", "Provision"}, {"deployment", "web"}, {"dryRun", true}};
    Create("InstanceAction", "too-early", spec);
    AwaitStatus("InstanceAction", "too-early", "phase", "Refused");
    folder_.Write(
        {{"records/web.yaml",
          "nodeType: Hosting/Deployment\n"
          "content: {namespace: shop, imageRepository: registry.example/web, pinnedImageTag: v1}\n"}});
    Sync("records", "Deployments", "Imported");
    Create("InstanceAction", "in-time", spec);
    AwaitStatus("InstanceAction", "in-time", "phase", "Succeeded");
    ExpectPanel("Actions since start", {{"Provision/Refused", 1}, {"Provision/Succeeded", 1}});
    ExpectPanel("Actions under way", {{"Pending", 0}, {"Running", 0}});
  }

  void ExpectDataInEveryPanel() const {
    const auto has_data = [&](const std::string& query) {
      // Requests keep coming, since a rate needs a series to grow after its first scrape.
      std::ignore = replicas_[0]->Api("GET", kTile, "learner-token");
      return std::ranges::any_of(prometheus_->Query(query),
                                 [](const auto& each) { return !std::isnan(each.second); });
    };
    for (const Json& panel : dashboard_.at("panels")) {
      for (const Json& target : panel.value("targets", Json::array())) {
        const std::string query = Interpolated(target.at("expr"), ".*");
        EXPECT_TRUE(Eventually([&] { return has_data(query); }, Patience())) << panel.at("title");
      }
    }
  }

  void ExpectOnlyWarningsAboutOrders() const {
    const std::string query = "count by (alertname, severity, source) (ALERTS)";
    const Values expected = {{"WeftCreatesBlocked/warning/orders", 1},
                             {"WeftSourceNotReady/warning/orders", 1}};
    std::ignore = Eventually([&] { return prometheus_->Query(query) == expected; }, Patience());
    EXPECT_EQ(prometheus_->Query(query), expected);
    const Json rules = prometheus_->Ask("/api/v1/rules");
    for (const Json& group : rules.at("groups")) {
      for (const Json& rule : group.at("rules")) EXPECT_EQ(rule.at("health"), "ok") << rule;
    }
  }

  const Json dashboard_ = Must(ParseJson(Must(ReadFile("metrics/dashboard.json"))));
  Workspace folder_;
  std::string ns_;
  std::array<std::unique_ptr<Operator>, 2> replicas_;
  std::optional<Prometheus> prometheus_;
};

TEST_F(Incidents, TheDashboardAndTheAlertsShowWhatHappened) {
  ImportOutOfOrder();
  const double windows = PollForAnAbsentTile();
  ResolveRecords();

  ExpectPanel("Windows since start", {{"opened", windows}, {"failed fast", 2}, {"reset", 2}});
  ExpectPanel("Refusals since start",
              {{"import/Syntax", 1}, {"api/TypeNotRegistered", 2}, {"action/NoRecord", 1}});
  ExpectPanel("Reconciling replicas", {{"", 1}});
  ExpectPanel("Sources", {{"", 3}});
  ExpectDataInEveryPanel();
  ExpectOnlyWarningsAboutOrders();
  for (const auto& replica : replicas_) Sh({"promtool", "check", "metrics"}, replica->Probe("/metrics").body);

  cluster().Must2xx("DELETE", Collection("SyncSource") + "/orders", nullptr);
  ExpectPanel("Which source, and why?", {});
  ExpectPanel("Sources", {{"", 2}});
}

}  // namespace weft::test::incidents_test
