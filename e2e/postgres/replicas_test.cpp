#include <fmt/format.h>
#include <httplib.h>

#include <future>
#include <mutex>

#include "e2e/postgres/site.h"
#include "tests/support/expect.h"

namespace weft::test::replicas_test {

// Collects a watch's events, until its server ends.
class Watcher {
 public:
  Watcher(const Operator& weft, const std::string& query)
      : thread_([this, port = weft.api_port(), query] {
          httplib::Client client("127.0.0.1", port);
          client.set_bearer_token_auth(kRootToken);
          client.set_read_timeout(std::chrono::minutes(5));
          client.Get("/api/v1/watch?q=" + query, [this](const char* data, std::size_t size) {
            const std::scoped_lock lock(mutex_);
            events_.append(data, size);
            return true;
          });
        }) {}

  bool Sees(const std::string& text) {
    return Eventually([&] {
      const std::scoped_lock lock(mutex_);
      return events_.contains(text);
    });
  }

 private:
  std::mutex mutex_;
  std::string events_;
  std::jthread thread_;
};

class TwoReplicas : public NeedsPostgres {
 protected:
  // With no interval to speak of, and no request to the replica that has to act.
  void ExpectAWriteReachesTheOther(const std::function<void()>& before_the_write) {
    const Site site;
    const GitRepo repo;
    repo.Commit({{"Hat.json", NodeFile("hat", "Types/Product")}});
    site.AddSource("shop", repo.url(), "1h");
    std::optional<Watcher> watcher;
    const auto writer = site.StartServing();
    const auto other = site.Start();
    ASSERT_TRUE(Eventually([&] { return other->Metric("weft_open_items", {{"kind", "blocked"}}) == 1; }));
    watcher.emplace(*other, "namespace:Types");
    ASSERT_TRUE(watcher->Sees("synced"));
    // A window that has grown to minutes would take as long to stage, so the metric shows what closed it.
    ASSERT_EQ(CallNode(*other, "GET", "Types/Product").status, 404);
    ASSERT_EQ(other->Metric("weft_breaker_windows_total"), 1);

    before_the_write();
    ASSERT_EQ(CallNode(*writer, "PUT", "Types/Product", NodeFile("product", "NodeType")).status, 201);
    EXPECT_TRUE(watcher->Sees("Types/Product"));
    EXPECT_TRUE(Eventually([&] { return other->Metric("weft_breaker_resets_total") >= 1; }));
    EXPECT_EQ(CallNode(*other, "GET", "Types/Product").status, 200);
    EXPECT_TRUE(GetsName(*writer, "shop/Hat", "hat"));
  }
};

TEST_F(TwoReplicas, AWriteReachesTheOthersBreakerWatchersAndBlockedSource) {
  ExpectAWriteReachesTheOther([] {});
}

TEST_F(TwoReplicas, AWriteReachesTheOtherAfterItsConnectionsWereCut) {
  ExpectAWriteReachesTheOther([] { server().CutConnections(); });
}

// Two transactions, started in a chosen order, that are both under way before either can write.
class Races : public NeedsPostgres, public testing::WithParamInterface<bool> {
 protected:
  static void Race(const Site& site, std::function<void()> one, std::function<void()> another) {
    if (GetParam()) std::swap(one, another);
    std::future<void> first;
    std::future<void> second;
    const WriteBarrier barrier(site.location());
    first = std::async(std::launch::async, one);
    ASSERT_TRUE(barrier.Holds(1));
    second = std::async(std::launch::async, another);
    ASSERT_TRUE(barrier.Holds(2));
  }
  static Json Sync(const Site& site, const GitRepo& repo, const std::string& partition) {
    return WeftJson(
        {"sync", repo.path(), "--ref", "main", "--partition", partition, "--store", site.location()});
  }
};
INSTANTIATE_TEST_SUITE_P(, Races, testing::Bool(),
                         [](const auto& info) { return info.param ? "Swapped" : "InOrder"; });

TEST_P(Races, AnEditThatRacesWithAPassIsNeverLost) {
  const Site site;
  const GitRepo repo;
  const auto weft = site.StartServing();
  repo.Commit({{"Hat.json", NodeFile("first")}, {"Cap.json", NodeFile("first")}});
  Sync(site, repo, "shop");
  repo.Commit({{"Hat.json", NodeFile("second")}, {"Cap.json", NodeFile("second")}});
  Race(
      site, [&] { EXPECT_EQ(Sync(site, repo, "shop")["outcome"], "Imported"); },
      [&] { EXPECT_EQ(CallNode(*weft, "PATCH", "shop/Hat", R"({"name": "edited"})").status, 200); });

  EXPECT_EQ(Sync(site, repo, "shop")["preserved"].size(), 1);
  EXPECT_EQ(NameThrough(*weft, "shop/Hat"), "edited");
  EXPECT_EQ(NameThrough(*weft, "shop/Cap"), "second");
}

TEST_P(Races, ATypePrunedWhileAnotherSourceCreatesItsInstancesLeavesNoOrphan) {
  const Site site;
  const GitRepo types;
  const GitRepo shop;
  types.Commit({{"Product.json", NodeFile("product", "NodeType")}, {"Other.json", NodeFile("other")}});
  Sync(site, types, "types");
  types.Commit({{"Product.json", std::nullopt}});
  shop.Commit({{"Hat.json", NodeFile("hat", "types/Product")}});
  Json pruning;
  Json creating;
  Race(site, [&] { pruning = Sync(site, types, "types"); }, [&] { creating = Sync(site, shop, "shop"); });

  const bool creator_won = GetParam();
  EXPECT_EQ(pruning["pruneHeld"].size(), creator_won ? 1 : 0) << pruning;
  EXPECT_EQ(creating["blocked"].size(), creator_won ? 0 : 1) << creating;
  EXPECT_EQ(PostgresServer::Sql(site.location(),
                                "SELECT count(*) FROM nodes WHERE path IN ('types/Product', 'shop/Hat')"),
            creator_won ? "2" : "0");
}

}  // namespace weft::test::replicas_test
