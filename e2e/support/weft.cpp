#include "e2e/support/weft.h"

#include <fmt/format.h>
#include <httplib.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "base/text.h"
#include "tests/support/expect.h"

namespace weft::test {
namespace {

Command WeftCommand(std::vector<std::string> arguments,
                    std::map<std::string, std::optional<std::string>> environment = {}) {
  arguments.insert(arguments.begin(), WeftBinary());
  return {.arguments = std::move(arguments), .environment = std::move(environment)};
}

std::vector<std::string> RunArguments(std::vector<std::string> arguments, int api_port, int metrics_port) {
  arguments.insert(arguments.begin(), "run");
  arguments.insert(arguments.end(), {"--api-addr", fmt::format("127.0.0.1:{}", api_port), "--metrics-addr",
                                     fmt::format("127.0.0.1:{}", metrics_port)});
  return arguments;
}

HttpAnswer AskLoopback(int port, const httplib::Request& request) {
  std::signal(SIGPIPE, SIG_IGN);  // A server may close before it has read a body that it refuses.
  httplib::Client client("127.0.0.1", port);
  client.set_tcp_nodelay(true);
  client.set_url_encode(false);
  client.set_read_timeout(std::chrono::seconds(60));
  client.set_write_timeout(std::chrono::seconds(60));
  const auto response = client.send(request);
  if (!response) return {};
  HttpAnswer answer{.status = response->status, .body = response->body};
  for (const auto& [name, value] : response->headers) answer.headers[FoldCase(name)] = value;
  return answer;
}

// Escapes only what cannot stand in a request line, so that a target may be written plainly or escaped.
httplib::Request RequestFor(const std::string& method, const std::string& target) {
  httplib::Request request;
  request.method = method;
  for (const unsigned char c : target) {
    request.path += c <= ' ' || c >= 0x7f ? fmt::format("%{:02X}", c) : std::string(1, static_cast<char>(c));
  }
  return request;
}

bool SeriesHasLabel(std::string_view series, const std::string& name, const std::string& value) {
  const std::string pair = name + "=" + JsonString(value);
  return series.contains("{" + pair) || series.contains("," + pair);
}

}  // namespace

std::filesystem::path WeftBinary() {
  if (const char* given = std::getenv("WEFT_BINARY")) return std::filesystem::absolute(given);
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "weft";
}

Exit Weft(std::vector<std::string> arguments) { return Must(RunCommand(WeftCommand(std::move(arguments)))); }

Json WeftJson(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"-o", "json"});
  const Exit exit = Weft(arguments);
  auto parsed = ParseJson(exit.out);
  if (!parsed) {
    throw std::runtime_error(fmt::format("`weft {}` exited with {} and printed no JSON:\n{}{}",
                                         Join(arguments, " "), exit.code, exit.out, exit.err));
  }
  return std::move(*parsed);
}

Operator::Operator(std::vector<std::string> arguments,
                   std::map<std::string, std::optional<std::string>> environment)
    : Operator(std::move(arguments), std::move(environment), FreePort(), FreePort()) {}

Operator::Operator(std::vector<std::string> arguments,
                   std::map<std::string, std::optional<std::string>> environment, int api_port,
                   int metrics_port)
    : Process(
          WeftCommand(RunArguments(std::move(arguments), api_port, metrics_port), std::move(environment))),
      api_port_(api_port),
      metrics_port_(metrics_port) {
  if (!Eventually([&] { return !Running() || Probe("/healthz").status == 200; }) || !Running()) {
    throw std::runtime_error("weft run did not start:\n" + Log());
  }
}

HttpAnswer Operator::Api(const std::string& method, const std::string& target, const std::string& token,
                         const std::string& body, const std::map<std::string, std::string>& headers) const {
  httplib::Request request = RequestFor(method, target);
  request.body = body;
  request.headers.insert(headers.begin(), headers.end());
  if (!token.empty()) request.set_header("Authorization", "Bearer " + token);
  if (!body.empty() && !request.has_header("Content-Type"))
    request.set_header("Content-Type", "application/json");
  return AskLoopback(api_port_, request);
}

HttpAnswer Operator::Probe(const std::string& target) const {
  return AskLoopback(metrics_port_, RequestFor("GET", target));
}

std::optional<double> Operator::Metric(const std::string& name,
                                       const std::map<std::string, std::string>& labels) const {
  const std::string scrape = Probe("/metrics").body;
  std::optional<double> sum;
  for (const std::string_view line : Split(scrape, '\n')) {
    if (line.substr(0, line.find_first_of("{ ")) != name) continue;
    const auto present = [&](const auto& label) { return SeriesHasLabel(line, label.first, label.second); };
    if (!std::ranges::all_of(labels, present)) continue;
    sum = sum.value_or(0) + std::stod(std::string(line.substr(line.rfind(' ') + 1)));
  }
  return sum;
}

}  // namespace weft::test
