#include "e2e/monitoring/prometheus.h"

#include <fmt/format.h>
#include <httplib.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "base/text.h"
#include "tests/support/expect.h"

namespace weft::test {

bool Prometheus::Available() {
  return RunCommand({.arguments = {"prometheus", "--version"}}) &&
         RunCommand({.arguments = {"promtool", "--version"}});
}

Prometheus::Prometheus(const std::vector<int>& ports) : port_(FreePort()), server_(Configure(ports)) {
  if (!Eventually([&] { return Query("up == 1").size() == ports.size(); })) {
    throw std::runtime_error("Prometheus scraped nothing:\n" + server_.Log());
  }
}

Command Prometheus::Configure(const std::vector<int>& ports) const {
  Json targets = Json::array();
  for (const int port : ports) targets.push_back(fmt::format("127.0.0.1:{}", port));
  const Json group = {{"targets", targets}, {"labels", {{"namespace", "ops"}}}};
  const Json config = {
      {"global", {{"scrape_interval", "1s"}, {"evaluation_interval", "1s"}}},
      {"rule_files", Json::array({std::filesystem::absolute("metrics/alerts.yaml").string()})},
      {"scrape_configs", Json::array({{{"job_name", "weft"}, {"static_configs", Json::array({group})}}})}};
  folder_.Write({{"prometheus.yaml", DumpJson(config)}});
  return {.arguments = {"prometheus", "--config.file=" + folder_ / "prometheus.yaml",
                        "--storage.tsdb.path=" + folder_ / "data",
                        fmt::format("--web.listen-address=127.0.0.1:{}", port_)}};
}

Json Prometheus::Ask(const std::string& path, const std::string& query) const {
  httplib::Client client("127.0.0.1", port_);
  client.set_read_timeout(std::chrono::seconds(60));
  const auto answer = query.empty() ? client.Get(path) : client.Post(path, httplib::Params{{"query", query}});
  if (!answer || answer->status == 503) return nullptr;
  if (answer->status != 200) throw std::runtime_error(query + ": " + answer->body);
  return Must(ParseJson(answer->body)).at("data");
}

std::map<std::string, double> Prometheus::Query(const std::string& expression) const {
  std::map<std::string, double> values;
  Json data = Ask("/api/v1/query", expression);
  for (const Json& series : data["result"]) {
    std::vector<std::string> labels;
    for (const auto& label : series.at("metric").items()) {
      if (label.key() != "__name__") labels.push_back(label.value());
    }
    values[Join(labels, "/")] = std::stod(series.at("value").at(1).get<std::string>());
  }
  return values;
}

}  // namespace weft::test
