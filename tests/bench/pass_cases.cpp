#include "tests/bench/product.h"

namespace weft::bench {
namespace {

constexpr double kPassTarget = 1.5;

enum class Commit { kTenFiles, kNone };

Trial SyncAgain(const Settings& settings, const Shape& shape, Commit commit) {
  const auto fork = std::make_shared<Fork>(settings, shape);
  const auto store = std::make_shared<FreshStore>(settings, StoreKind::kSqlite);
  store->Run({"sync", fork->path()});
  return [=](const Meter& meter) {
    if (commit == Commit::kTenFiles) fork->CommitTenFiles();
    return meter(store->Weft({"sync", fork->path()}));
  };
}

Trial PassOfOperator(const Settings& settings, const Shape& shape, Commit commit) {
  const auto fork = std::make_shared<Fork>(settings, shape);
  const auto serving = std::make_shared<Serving>(settings, StoreKind::kSqlite, "file://" + fork->path());
  return [=](const Meter&) {
    if (commit == Commit::kTenFiles) fork->CommitTenFiles();
    return serving->TimePass();
  };
}

Case LaterPasses(const std::string& name, int blocked, Trial (*pass)(const Settings&, const Shape&, Commit)) {
  return {
      name, [=](const Settings& settings) {
        const Shape large{.nodes = settings.Scaled(100'000),
                          .blocked = blocked > 0 ? settings.Scaled(blocked) : 0};
        const Shape small{.nodes = settings.Scaled(1'000)};
        Rows rows;
        for (const Commit commit : {Commit::kTenFiles, Commit::kNone}) {
          std::string work =
              (commit == Commit::kNone ? "nothing to do, " : "ten files of ") + Grouped(large.nodes);
          if (blocked > 0) work += ", " + Grouped(large.blocked) + " blocked";
          rows.push_back(Compare(settings, {work, pass(settings, large, commit)},
                                 {"on " + Grouped(small.nodes), pass(settings, small, commit)}, kPassTarget));
        }
        return rows;
      }};
}

}  // namespace

Cases PassCases() {
  return {LaterPasses("pass/sync", 0, SyncAgain), LaterPasses("pass/run-blocked", 20'000, PassOfOperator)};
}

}  // namespace weft::bench
