#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "e2e/support/cluster.h"
#include "e2e/support/git_servers.h"
#include "tests/bench/product.h"

namespace weft::bench {
namespace {

Rows WebhookToVisibleNode(const Settings& settings) {
  Fork fork(settings, {.nodes = settings.Scaled(100'000)});
  test::HttpGitServer server;
  const std::string url = server.Serve(fork.path());
  const Scratch folder(settings);
  test::Sh({"git", "clone", "-q", "--bare", "--depth", "1", url, folder / "clone"});
  const Serving serving(settings, StoreKind::kSqlite, url);
  Watcher watcher(serving.weft(), "path:Bench/News");

  std::vector<double> visible;
  std::vector<double> fetched;
  for (int i = 0; i < 8 * settings.runs; ++i) {
    const std::string news = fmt::format("news-{}.", i);
    fork.Commit({{"Bench/News.md", news}});
    fetched.push_back(
        SecondsOf([&] { test::Sh({"git", "-C", folder / "clone", "fetch", "-q", url, "main:main"}); }));
    visible.push_back(SecondsOf([&] {
      serving.CallWebhook();
      watcher.ReadUntil(news);
    }));
  }
  return {{"webhook to visible node, p95", Percentile(visible, 95), "git fetch", Percentile(fetched, 95), 2,
           MemoryMib(serving.weft().pid(), "VmHWM")}};
}

bool IsReady(const Json& source) {
  return std::ranges::any_of(
      source.value("/status/conditions"_json_pointer, Json::array()),
      [](const Json& condition) { return condition["type"] == "Ready" && condition["status"] == "True"; });
}

Rows SourcesInACluster(const Settings& settings) {
  if (!test::Cluster::Available()) throw Skipped{test::Cluster::kHowToGet};
  const int count = settings.Scaled(1'000);
  const test::GitRepo repository;
  repository.Commit({{"index.md", "A partition."}, {"Page.md", "A page."}});
  std::string manifests;
  for (int i = 0; i < count; ++i) {
    manifests += SourceManifest(fmt::format("s{}", i),
                                fmt::format("url: '{}', partition: P{}, interval: 24h", repository.url(), i));
  }

  // Not the shared one, which would go on running beside the later cases.
  const test::Cluster cluster;
  cluster.Kubectl({"apply", "--server-side", "-f", "manifests/crds"});
  cluster.Kubectl({"wait", "--for=condition=Established", "crd", "--all"});
  const auto apply = [&](const std::string& ns) {
    cluster.Kubectl({"apply", "--server-side", "-n", ns, "-f", "-"}, manifests);
  };
  const test::Release release(cluster, cluster.NewNamespace("bench"));
  const auto weft = release.Start({"--allow-local", repository.path()});
  Await("a leader", [&] { return weft->Metric("leader_election_master_status") == 1; });
  const std::string unwatched = cluster.NewNamespace("reference");
  const double created = SecondsOf([&] { apply(unwatched); });

  const std::string sources = fmt::format("/apis/weft.dev/v1alpha1/namespaces/{}/syncsources", release.ns());
  const double ready = SecondsOf([&] {
    apply(release.ns());
    // Listing them all is costly, so that waits for the last.
    Await(
        "the last source", [&] { return IsReady(cluster.Get(fmt::format("{}/s{}", sources, count - 1))); },
        std::chrono::milliseconds(50));
    Await(
        "every source",
        [&] { return std::ranges::count_if(cluster.Get(sources).at("items"), IsReady) == count; },
        std::chrono::milliseconds(200));
  });
  return {{Grouped(count) + " sources, apply to all Ready", ready, "kubectl apply", created, 3,
           MemoryMib(weft->pid(), "VmHWM"), 100}};
}

Rows IdleWithOneSource(const Settings& settings) {
  const Serving serving(settings, StoreKind::kSqlite,
                        "file://" + Repository(settings, {.nodes = settings.Scaled(1'000)}).string(), "1m");
  const pid_t pid = serving.weft().pid();
  // Long enough for a poll of the source.
  const std::chrono::seconds span(settings.Scaled(70));
  const double before = CpuSeconds(pid);
  std::this_thread::sleep_for(span);
  return {{.work = "idle, share of a core",
           .measured = 100 * (CpuSeconds(pid) - before) / Seconds(span),
           .target = 0.1,
           .unit = Unit::kPercent},
          {.work = "idle, resident",
           .measured = MemoryMib(pid, "VmRSS"),
           .target = 20,
           .unit = Unit::kMebibytes}};
}

}  // namespace

Cases OperatorCases() {
  return {{"operator/webhook", WebhookToVisibleNode},
          {"operator/cluster", SourcesInACluster},
          {"operator/idle", IdleWithOneSource}};
}

}  // namespace weft::bench
