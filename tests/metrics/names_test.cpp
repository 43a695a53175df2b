// Holds the exporter, the manual, the rules and the dashboard to the same names.

#include <map>
#include <nlohmann/json.hpp>
#include <regex>
#include <set>

#include "base/file.h"
#include "base/text.h"
#include "base/yaml.h"
#include "metrics/metrics.h"
#include "tests/support/expect.h"

namespace weft::metrics::names_test {

using test::Must;
using Names = std::set<std::string>;
using LabelsByMetric = std::map<std::string, Names>;

const std::string kMetricName =
    "\\b((?:weft|controller_runtime|workqueue|rest_client|leader_election|process)_\\w+)";

// The first group of every match.
Names Matches(std::string_view text, const std::string& pattern) {
  static std::map<std::string, std::regex> compiled;
  const std::regex& regex = compiled.try_emplace(pattern, pattern).first->second;
  Names found;
  for (std::cregex_iterator match(text.begin(), text.end(), regex), end; match != end; ++match) {
    found.insert((*match)[1]);
  }
  return found;
}

// A scrape in which every family has a series.
std::string FullScrape() {
  const Registry registry;
  const std::int64_t stages[] = {1};
  registry.For<ImportMetrics>().SetStanding({"shop", "catalog"}, {.stages = stages});
  registry.For<RefusalMetrics>().Count(Operation::kApi, "Forbidden");
  registry.For<HttpMetrics>().Observe("/api/v1/query", 200, {});
  registry.For<KubeMetrics>().CountRequest("GET", "localhost", 200);
  registry.For<KubeMetrics>().SetLeader("weft", true);
  const auto loop = registry.For<LoopMetrics>().Report("loop", [] { return LoopMetrics::Load{}; });
  return registry.Scrape();
}

struct Exported {
  LabelsByMetric families;
  LabelsByMetric series;  // A histogram has three names here.
};

Exported ReadScrape(const std::string& scrape) {
  Exported exported;
  std::string family;
  for (const std::string_view line : Split(scrape, '\n')) {
    if (line.starts_with("# TYPE ")) family = Split(line, ' ').at(2);
    if (line.empty() || line.starts_with('#')) continue;
    Names labels = Matches(line, "(\\w+)=\"");
    exported.series[std::string(line.substr(0, line.find_first_of("{ ")))] = labels;
    labels.erase("le");
    exported.families[family] = labels;
  }
  return exported;
}

std::vector<Json> Alerts() {
  std::vector<Json> alerts;
  const auto rules = Must(ParseYaml(Must(ReadFile("metrics/alerts.yaml"))));
  for (const Json& group : rules.at(0).value->at("groups")) {
    alerts.insert(alerts.end(), group.at("rules").begin(), group.at("rules").end());
  }
  return alerts;
}

// Every metric in the query is exported, and every label that it selects or groups by is one of theirs.
void ExpectKnownNames(const std::string& query) {
  static const Exported exported = ReadScrape(FullScrape());
  Names known = Matches(query, ", \"(\\w+)\", \"[^\"]*\", \"\\w*\", \"");  // Made by label_replace.
  known.insert({"job", "namespace", "instance"});
  const Names metrics = Matches(query, kMetricName);
  EXPECT_FALSE(metrics.empty()) << query;
  for (const std::string& metric : metrics) {
    ASSERT_TRUE(exported.series.contains(metric)) << metric << " in " << query;
    known.insert(exported.series.at(metric).begin(), exported.series.at(metric).end());
  }
  Names used = Matches(query, "(\\w+)(?:=~|!=|=)\"");
  for (const std::string& list : Matches(query, "\\b(?:by|on|ignoring) \\(([^)]*)\\)")) {
    used.merge(Matches(list, "(\\w+)"));
  }
  EXPECT_THAT(used, testing::IsSubsetOf(known)) << query;
}

TEST(MetricNames, TheManualListsExactlyWhatIsExportedWithItsLabels) {
  LabelsByMetric documented;
  const std::string manual = Must(ReadFile("docs/monitoring.md"));
  for (const std::string_view line : Split(manual, '\n')) {
    if (!line.starts_with("| `")) continue;
    const auto cells = Split(line, '|');
    Names labels = Matches(cells.at(2), "`(\\w+)`");
    if (cells.at(2).starts_with(" source")) labels.insert({"source_namespace", "source"});
    for (const std::string& metric : Matches(cells.at(1), kMetricName)) documented[metric] = labels;
  }
  EXPECT_THAT(documented, testing::ContainerEq(ReadScrape(FullScrape()).families));
}

TEST(MetricNames, TheRulesUseWhatIsExported) {
  for (const Json& alert : Alerts()) ExpectKnownNames(alert.at("expr"));
}

TEST(MetricNames, TheDashboardUsesWhatIsExported) {
  const Json dashboard = Must(ParseJson(Must(ReadFile("metrics/dashboard.json"))));
  for (const Json& variable : dashboard.at("templating").at("list")) {
    if (variable.at("type") == "query") ExpectKnownNames(variable.at("query"));
  }
  for (const Json& panel : dashboard.at("panels")) {
    if (panel.at("type") == "row") continue;
    EXPECT_TRUE(panel.contains("description") && panel.contains("/fieldConfig/defaults/unit"_json_pointer))
        << panel.at("title");
    for (const Json& target : panel.at("targets")) ExpectKnownNames(target.at("expr"));
  }
}

TEST(Alerts, EachWaitsHasARunbookAndIsTestedFiringAndQuiet) {
  const std::string manual = Must(ReadFile("docs/monitoring.md"));
  const std::string tests = Must(ReadFile("metrics/alerts_test.yaml"));
  Names alerts;
  Names critical;
  for (const Json& alert : Alerts()) {
    const std::string name = alert.at("alert");
    alerts.insert(name);
    if (alert.at("labels").at("severity") == "critical") critical.insert(name);
    EXPECT_TRUE(alert.contains("for")) << name;
    EXPECT_EQ(alert.at("annotations").at("runbook"), "docs/monitoring.md#" + FoldCase(name));
  }
  EXPECT_EQ(Matches(manual, "### (Weft\\w+)"), alerts);
  EXPECT_EQ(Matches(tests, "alertname: (\\w+)\n.*\n *exp_alerts:\n"), alerts);
  EXPECT_EQ(Matches(tests, "alertname: (\\w+),.*exp_alerts: \\[\\]"), alerts);
  EXPECT_EQ(critical, (Names{"WeftDown", "WeftNoLeader", "WeftStoreUnavailable"}));
}

}  // namespace weft::metrics::names_test
