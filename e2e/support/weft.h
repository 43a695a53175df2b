#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/subprocess.h"
#include "tests/support/process.h"

namespace weft::test {

// The binary under test: $WEFT_BINARY, or else the `weft` beside this program.
std::filesystem::path WeftBinary();

// Runs `weft ARGUMENTS` to its end.
Exit Weft(std::vector<std::string> arguments);
// Runs it with `-o json` and parses what it prints, whatever its exit code.
Json WeftJson(std::vector<std::string> arguments);

struct HttpAnswer {
  int status = 0;  // 0 when no answer came.
  std::string body;
  std::map<std::string, std::string> headers;  // Names in lower case.
};

// `weft run ARGUMENTS` in the background, on free loopback ports. The constructor waits for /healthz.
class Operator : public Process {
 public:
  explicit Operator(std::vector<std::string> arguments,
                    std::map<std::string, std::optional<std::string>> environment = {});

  [[nodiscard]] int api_port() const { return api_port_; }
  [[nodiscard]] int metrics_port() const { return metrics_port_; }

  [[nodiscard]] HttpAnswer Api(const std::string& method, const std::string& target,
                               const std::string& token = {}, const std::string& body = {},
                               const std::map<std::string, std::string>& headers = {}) const;
  // /metrics, /healthz or /readyz.
  [[nodiscard]] HttpAnswer Probe(const std::string& target) const;
  // The sum of the series of that name that have these labels; nullopt when there is none.
  [[nodiscard]] std::optional<double> Metric(const std::string& name,
                                             const std::map<std::string, std::string>& labels = {}) const;

 private:
  Operator(std::vector<std::string> arguments, std::map<std::string, std::optional<std::string>> environment,
           int api_port, int metrics_port);
  int api_port_;
  int metrics_port_;
};

}  // namespace weft::test
