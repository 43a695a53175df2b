#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json.h"
#include "tests/support/process.h"
#include "tests/support/workspace.h"

namespace weft::test {

// A real Prometheus on a free loopback port. It scrapes the given ports as the job "weft" in the namespace
// "ops", and evaluates metrics/alerts.yaml.
class Prometheus {
 public:
  static bool Available();
  static constexpr const char* kHowToGet =
      "needs prometheus and promtool on PATH: apt-get install prometheus";

  // Returns once every port has been scraped.
  explicit Prometheus(const std::vector<int>& ports);

  // Each value of an instant query, under the values of its labels, in the order of their names, with '/'
  // between them. A query that Prometheus rejects ends the test.
  [[nodiscard]] std::map<std::string, double> Query(const std::string& expression) const;
  // The "data" of an answer; null while there is no server to answer.
  [[nodiscard]] Json Ask(const std::string& path, const std::string& query = {}) const;

 private:
  [[nodiscard]] Command Configure(const std::vector<int>& ports) const;

  Workspace folder_;
  int port_;
  Process server_;
};

}  // namespace weft::test
