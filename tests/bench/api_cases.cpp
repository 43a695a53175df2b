#include <fmt/format.h>

#include "api/http_server.h"
#include "tests/bench/product.h"
#include "tests/support/expect.h"

namespace weft::bench {
namespace {

// The requests are built beforehand, so that wrk costs the same for every server.
constexpr std::string_view kWrkScript = R"(
local requests, count = {}, 0
function init(args)
  wrk.headers["Authorization"] = "Bearer reader"
  for target in io.lines(args[1]) do requests[#requests + 1] = wrk.format("GET", target) end
end
function request()
  count = count + 1
  return requests[count % #requests + 1]
end
)";

// The time for one request, as the inverse of the rate that wrk reaches.
Trial Load(const Settings& settings, int port, int connections, const std::vector<std::string>& targets) {
  SkipWithout("wrk");
  const auto files = std::make_shared<test::Workspace>();
  files->Write({{"script.lua", std::string(kWrkScript)}, {"targets", Join(targets, "\n")}});
  return [=](const Meter&) {
    const std::string report = test::Sh(
        {"wrk", "-t1", fmt::format("-c{}", connections), fmt::format("-d{}s", settings.Scaled(3)), "-s",
         *files / "script.lua", fmt::format("http://127.0.0.1:{}", port), "--", *files / "targets"});
    constexpr std::string_view kRate = "Requests/sec:";
    Require(report.contains(kRate) && !report.contains("Non-2xx") && !report.contains("Socket errors"),
            "only successes:\n" + report);
    return Sample{1 / std::stod(report.substr(report.find(kRate) + kRate.size()))};
  };
}

// From all over the store, so that no one page of it stays hot.
std::vector<std::string> PointReads(const Shape& shape) {
  std::vector<std::string> targets;
  for (int i = 0; i < 10'000; ++i) targets.push_back("/api/v1/nodes/" + shape.PathOf(i * 7919 % shape.nodes));
  return targets;
}

Serving ServingOf(const Settings& settings, const Shape& shape) {
  return {settings, StoreKind::kSqlite, "file://" + Repository(settings, shape).string()};
}

// Runs of wrk are long and steady, however short one request is.
Row CompareLoads(const Settings& settings, const Side& work, const Side& reference,
                 std::optional<double> target) {
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int run = 0; run < settings.runs; ++run) {
    ours.push_back(work.trial({}).seconds);
    theirs.push_back(reference.trial({}).seconds);
  }
  return {work.name, Percentile(ours, 50), reference.name, Percentile(theirs, 50), target};
}

constexpr int kConnections = 16;

Rows PointRead(const Settings& settings) {
  const Shape shape{.nodes = settings.Scaled(100'000)};
  const Serving serving = ServingOf(settings, shape);
  const auto empty = test::Must(api::HttpServer::Start({.address = "127.0.0.1:0"},
                                                       [](const api::Request&) { return api::Response(); }));
  Row row =
      CompareLoads(settings,
                   {"authorised read of 1 in " + Grouped(shape.nodes),
                    Load(settings, serving.weft().api_port(), kConnections, PointReads(shape))},
                   {"empty handler", Load(settings, empty->port(), kConnections, PointReads(shape))}, 2);
  row.timed_in_this_program = true;
  return {row};
}

Rows QueryPage(const Settings& settings) {
  const Shape large{.nodes = std::max(100, settings.Scaled(100'000))};
  const Shape small{.nodes = std::max(100, settings.Scaled(1'000))};
  const Serving on_large = ServingOf(settings, large);
  const Serving on_small = ServingOf(settings, small);
  const std::vector<std::string> page{"/api/v1/query?q=path:Bench%20scope:descendants%20limit:100"};
  return {CompareLoads(
      settings, {"100 rows of " + Grouped(large.nodes), Load(settings, on_large.weft().api_port(), 1, page)},
      {"of " + Grouped(small.nodes), Load(settings, on_small.weft().api_port(), 1, page)}, 2)};
}

Rows ReadsDuringAnImport(const Settings& settings) {
  const Shape shape{.nodes = settings.Scaled(100'000)};
  const Serving serving = ServingOf(settings, shape);
  const auto targets = PointReads(shape);
  const auto read_while = [&](const std::function<bool(std::size_t)>& goes_on) {
    std::vector<double> times;
    do {
      times.push_back(SecondsOf([&] {
        Require(serving.weft().Api("GET", targets[times.size() % targets.size()], "reader").status == 200,
                "a read to succeed");
      }));
    } while (goes_on(times.size()));
    return times;
  };
  const auto at_rest = read_while([](std::size_t done) { return done < 1000; });
  // The same files again, as another partition; their types are there already.
  test::Process import(serving.store().Weft({"sync", Repository(settings, shape), "--partition", "Second"}));
  const auto during = read_while([&](std::size_t) { return import.Running(); });
  Require(import.Wait() == 0, "the import to succeed: " + import.Log());
  return {{"read during an import, p99", Percentile(during, 99), "at rest", Percentile(at_rest, 99)},
          {"read during an import, slowest", Percentile(during, 100), "at rest", Percentile(at_rest, 100)}};
}

}  // namespace

Cases ApiCases() {
  return {{"api/point-read", PointRead}, {"api/page", QueryPage}, {"api/during-import", ReadsDuringAnImport}};
}

}  // namespace weft::bench
