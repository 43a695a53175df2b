// Commands and shapes without targets, each beside a reference that shows where the worst gap is.

#include <fmt/format.h>

#include <list>

#include "tests/bench/product.h"

namespace weft::bench {
namespace {

Rows ReadingCommands(const Settings& settings, StoreKind kind) {
  const Shape large{.nodes = settings.Scaled(100'000)};
  const Shape small{.nodes = settings.Scaled(1'000)};
  const std::string repository = Repository(settings, large);
  const FreshStore empty(settings, kind);
  const FreshStore full(settings, kind);
  const FreshStore little(settings, kind);
  full.Run({"sync", repository});
  little.Run({"sync", Repository(settings, small)});

  Rows rows;
  const auto beside_git = [&](const std::string& work, const Command& command) {
    rows.push_back(Compare(settings, {work, Running(command)}, GitRead(repository)));
  };
  const auto beside_small = [&](const std::string& work, const std::vector<std::string>& arguments) {
    rows.push_back(Compare(settings, {work, Running(full.Weft(arguments))},
                           {"on " + Grouped(small.nodes), Running(little.Weft(arguments))}));
  };
  beside_git("plan of a first import", empty.Weft({"plan", repository}));
  beside_small("status", {"status"});
  beside_small("get", {"get", small.PathOf(0)});
  beside_small("query, one page", {"query", "path:Bench scope:subtree limit:100"});
  beside_git("query, every node", full.Weft({"query", "path:Bench scope:subtree", "-o", "json"}));
  beside_git("query, content filter",
             full.Weft({"query", "path:Bench scope:subtree content.tags:t0 select:path"}));
  beside_git("query, sorted page", full.Weft({"query", "path:Bench scope:subtree sort:name limit:100"}));
  return rows;
}

Rows ExportAll(const Settings& settings, StoreKind kind) {
  const std::string repository = Repository(settings, {.nodes = settings.Scaled(100'000)});
  const FreshStore store(settings, kind);
  store.Run({"sync", repository});
  const Scratch kept(settings);
  const auto fresh = [&](const Meter& meter) {
    return meter(store.Weft({"export", "Bench", Scratch(settings) / ""}));
  };
  const auto unpack = [&](const Meter& meter) {
    return meter(Shell(R"(git -C "$1" archive main | tar -xC "$2")", {repository, Scratch(settings) / ""}));
  };
  store.Run({"export", "Bench", kept / ""});
  return {Compare(settings, {"to a new folder", fresh}, {"git archive + tar", unpack}),
          Compare(settings, {"over the same files", Running(store.Weft({"export", "Bench", kept / ""}))},
                  GitRead(repository))};
}

Rows MassPrune(const Settings& settings, StoreKind kind) {
  const Shape shape{.nodes = settings.Scaled(100'000)};
  const auto prune = [&](const Meter& meter) {
    Fork fork(settings, shape);
    const FreshStore store(settings, kind);
    const std::vector<std::string> sync{"sync", fork.path(), "--max-prune-percent", "100"};
    store.Run(sync);
    fork.Commit({{"Bench", std::nullopt}, {"Bench/Left.md", "All that is left."}});
    const Sample sample = meter(store.Weft(sync));
    Require(!store.Has(shape.PathOf(0)), "the nodes to be pruned");
    return sample;
  };
  return {Compare(settings, {"prune of " + Grouped(shape.nodes), prune},
                  {"their import", FirstImport(settings, kind, shape)})};
}

Rows Healing(const Settings& settings, StoreKind kind) {
  const Shape shape{.nodes = settings.Scaled(100'000), .blocked = settings.Scaled(20'000)};
  const std::string repository = Repository(settings, shape);
  const test::Workspace types;
  types.Write({{std::string(kAbsentType) + ".json", R"({"nodeType":"NodeType"})"}});
  const auto heal = [&](const Meter& meter) {
    const FreshStore store(settings, kind);
    store.Run({"sync", repository});
    store.Run({"sync", types.path()});
    const Sample sample = meter(store.Weft({"sync", repository}));
    Require(store.Has("Bench/Waiting/F0/N0"), "the blocked nodes to land");
    return sample;
  };
  return {Compare(settings, {"healing of " + Grouped(shape.blocked), heal},
                  {"import of as many", FirstImport(settings, kind, {.nodes = shape.blocked})})};
}

Rows WatchFanOut(const Settings& settings, StoreKind kind) {
  const Shape shape{.nodes = settings.Scaled(100'000)};
  const Serving serving(settings, kind, "file://" + Repository(settings, shape).string());
  int written = 0;
  const auto reaching = [&](int count) {
    std::list<Watcher> watchers;
    for (int i = 0; i < count; ++i) watchers.emplace_back(serving.weft(), "path:Bench/News");
    std::vector<double> times;
    for (int run = 0; run < 10 * settings.runs; ++run) {
      const std::string news = fmt::format("news-{}.", ++written);
      times.push_back(SecondsOf([&] {
        const auto put = serving.weft().Api("PUT", "/api/v1/nodes/Bench/News", "admin",
                                            fmt::format(R"({{"name":"{}"}})", news));
        Require(put.status / 100 == 2, "the write to succeed");
        for (Watcher& watcher : watchers) watcher.ReadUntil(news);
      }));
    }
    return Percentile(times, 50);
  };
  // One short of the limit, since the single watch may not have been seen to end yet.
  const double one = reaching(1);
  return {{"a write to 255 watchers",
           reaching(255),
           "to one",
           one,
           {},
           MemoryMib(serving.weft().pid(), "VmHWM")}};
}

Rows ActionBurst(const Settings& settings, StoreKind kind) {
  const auto burst = [&](int count) -> Side {
    const auto files = std::make_shared<test::Workspace>();
    std::string manifests = SourceManifest("records", "directory: ../records");
    for (int i = 0; i < count; ++i) {
      files->Write({{fmt::format("records/Deployments/web{}.yaml", i),
                     "nodeType: Hosting/Deployment\ncontent: {namespace: shop, imageRepository: web, "
                     "pinnedImageTag: 1.0}"}});
      manifests += fmt::format(
          "---\napiVersion: weft.dev/v1alpha1\nkind: InstanceAction\nmetadata: {{name: a{0}}}\n"
          "spec: {{requestedAction: Provision, deployment: web{0}, dryRun: true}}\n",
          i);
    }
    files->Write({{"manifests/all.yaml", manifests}});
    return {Grouped(count) + " dry-run actions", [=](const Meter& meter) {
              const FreshStore store(settings, kind);
              const Sample sample = meter(store.Weft({"run", "-f", *files / "manifests", "--once"}));
              const auto status = RunCommand(store.Weft({"status"}));
              Require(status && status->out.contains("Succeeded") && !status->out.contains("Refused"),
                      "the actions to succeed");
              return sample;
            }};
  };
  return {Compare(settings, burst(settings.Scaled(1'000)), burst(settings.Scaled(100)))};
}

Rows Scrape(const Settings& settings, StoreKind kind) {
  const test::GitRepo repository;
  repository.Commit({{"Page.md", "A page."}});
  const auto scrape = [&](int count) -> Side {
    std::string manifests;
    for (int i = 0; i < count; ++i) {
      manifests +=
          SourceManifest(fmt::format("s{}", i),
                         fmt::format("url: '{}', partition: P{}, interval: 24h", repository.url(), i));
    }
    const auto files = std::make_shared<test::Workspace>();
    files->Write({{"all.yaml", manifests}});
    const auto store = std::make_shared<FreshStore>(settings, kind);
    const auto weft = std::make_shared<test::Operator>(std::vector<std::string>{"-f", files->path()},
                                                       store->Weft({}).environment);
    Await(
        "every source", [&] { return weft->Metric("weft_source_ready") == count; },
        std::chrono::milliseconds(500));
    return {"scrape of " + Counted(count, "source"), [files, store, weft](const Meter&) {
              return Sample{SecondsOf([&] { Require(weft->Probe("/metrics").status == 200, "a scrape"); }),
                            MemoryMib(weft->pid(), "VmHWM")};
            }};
  };
  return {Compare(settings, scrape(settings.Scaled(1'000)), scrape(settings.Scaled(100)))};
}

Rows SmallPath(const Settings& settings, StoreKind kind) {
  const std::string repository = Repository(settings, {.nodes = settings.Scaled(100'000)});
  return {Compare(
      settings,
      {"import of one small folder",
       FirstImport(settings, kind, {repository, "--path", "Bench/Types", "--partition", "P"}, "P/T0")},
      GitRead(repository, "main:Bench/Types"))};
}

using OnStore = std::function<Rows(const Settings&, StoreKind)>;

OnStore ImportOf(Shape unscaled) {
  return [=](const Settings& settings, StoreKind kind) {
    Shape shape = unscaled;
    shape.nodes = settings.Scaled(shape.nodes);
    if (shape.commits > 0) shape.commits = settings.Scaled(shape.commits);
    return Rows{Compare(settings, {"import of " + Grouped(shape.nodes), FirstImport(settings, kind, shape)},
                        GitRead(Repository(settings, shape)))};
  };
}

}  // namespace

Cases WideCases() {
  const std::vector<std::pair<std::string, OnStore>> works{
      {"commands", ReadingCommands},
      {"export", ExportAll},
      {"prune", MassPrune},
      {"heal", Healing},
      {"watch", WatchFanOut},
      {"actions", ActionBurst},
      {"scrape", Scrape},
      {"shape/markdown", ImportOf({.nodes = 100'000, .formats = Shape::Formats::kMarkdown})},
      {"shape/yaml", ImportOf({.nodes = 100'000, .formats = Shape::Formats::kYaml})},
      {"shape/large-files", ImportOf({.nodes = 100, .text_bytes = 1'000'000})},
      {"shape/flat", ImportOf({.nodes = 100'000, .folders = Shape::Folders::kFlat})},
      {"shape/deep", ImportOf({.nodes = 100'000, .folders = Shape::Folders::kDeep})},
      {"shape/partitions", ImportOf({.nodes = 100'000, .folders = Shape::Folders::kPartitions})},
      {"shape/history", ImportOf({.nodes = 10'000, .commits = 2'000})},
      {"shape/small-path", SmallPath}};
  Cases cases;
  for (const StoreKind kind : {StoreKind::kSqlite, StoreKind::kPostgres}) {
    for (const auto& each : works) {
      cases.push_back(
          {fmt::format("wide/{}/{}", kind == StoreKind::kSqlite ? "sqlite" : "postgres", each.first),
           [=](const Settings& settings) { return each.second(settings, kind); }});
    }
  }
  return cases;
}

}  // namespace weft::bench
