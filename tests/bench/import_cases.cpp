#include <fmt/format.h>

#include "e2e/support/git_servers.h"
#include "tests/bench/product.h"

namespace weft::bench {
namespace {

Shape Standard(const Settings& settings) { return {.nodes = settings.Scaled(100'000)}; }

Rows ImportFromGit(const Settings& settings) {
  const Shape shape = Standard(settings);
  Row row = Compare(
      settings, {Grouped(shape.nodes) + " nodes to SQLite", FirstImport(settings, StoreKind::kSqlite, shape)},
      GitRead(Repository(settings, shape)), 2);
  row.target_mib = 200;
  return {row};
}

Rows ImportFromDirectory(const Settings& settings) {
  const Shape shape = Standard(settings);
  return {Compare(settings,
                  {Grouped(shape.nodes) + " files",
                   FirstImport(settings, StoreKind::kSqlite, {Checkout(settings, shape)}, shape.PathOf(0))},
                  {"local git import", FirstImport(settings, StoreKind::kSqlite, shape)}, 1.5)};
}

Rows ImportOverHttp(const Settings& settings) {
  const Shape shape = Standard(settings);
  test::HttpGitServer server;
  const std::string url = server.Serve(Repository(settings, shape));
  const Trial local = FirstImport(settings, StoreKind::kSqlite, shape);
  const auto clone_and_import = [&](const Meter& meter) {
    const Scratch folder(settings);
    return Sample{
        meter({.arguments = {"git", "clone", "-q", "--bare", "--depth", "1", url, folder / "clone"}})
            .seconds +
        local(meter).seconds};
  };
  return {Compare(
      settings,
      {Grouped(shape.nodes) + " nodes", FirstImport(settings, StoreKind::kSqlite, {url}, shape.PathOf(0))},
      {"clone + local import", clone_and_import}, 1)};
}

Rows ImportTenTimesAsMany(const Settings& settings) {
  const Shape tenth = Standard(settings);
  const Shape all{.nodes = 10 * tenth.nodes};
  const auto samples = MeasureInTurns(
      settings,
      {FirstImport(settings, StoreKind::kSqlite, all), FirstImport(settings, StoreKind::kSqlite, tenth),
       GitRead(Repository(settings, all)).trial, GitRead(Repository(settings, tenth)).trial});
  return {
      {"time for " + Grouped(all.nodes), samples[0].seconds, Grouped(tenth.nodes), samples[1].seconds, 12},
      {.work = "memory for " + Grouped(all.nodes),
       .measured = samples[0].peak_mib.value(),
       .against = Grouped(tenth.nodes),
       .reference = samples[1].peak_mib.value(),
       .target = 10,
       .unit = Unit::kMebibytes},
      {"git's read of " + Grouped(all.nodes), samples[2].seconds, Grouped(tenth.nodes), samples[3].seconds}};
}

Rows ImportToPostgres(const Settings& settings) {
  const Shape shape = Standard(settings);
  const std::string repository = Repository(settings, shape);
  const Scratch folder(settings);
  const auto copy = [&](const FreshStore& store, std::string_view direction) {
    return std::vector<std::string>{"psql", "-Xq", store.location(), "-c",
                                    fmt::format("\\copy weft_nodes {} '{}'", direction, folder / "rows")};
  };
  {
    const FreshStore imported(settings, StoreKind::kPostgres);
    imported.Run({"sync", repository});
    test::Sh(copy(imported, "to"));
  }
  const auto read_and_copy = [&](const Meter& meter) {
    const FreshStore empty(settings, StoreKind::kPostgres);
    return Sample{GitRead(repository).trial(meter).seconds +
                  meter({.arguments = copy(empty, "from")}).seconds};
  };
  return {Compare(settings,
                  {Grouped(shape.nodes) + " nodes", FirstImport(settings, StoreKind::kPostgres, shape)},
                  {"git's read + \\copy", read_and_copy}, 1.5)};
}

}  // namespace

Cases ImportCases() {
  return {{"import/git", ImportFromGit},
          {"import/directory", ImportFromDirectory},
          {"import/http", ImportOverHttp},
          {"import/million", ImportTenTimesAsMany},
          {"import/postgres", ImportToPostgres}};
}

}  // namespace weft::bench
