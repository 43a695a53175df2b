#include "controller/cluster_feed.h"

#include <nlohmann/json.hpp>

#include "base/pause.h"
#include "controller/cluster_mirror.h"
#include "resource/sync_source.h"
#include "tests/kube/scripted_transport.h"
#include "tests/support/expect.h"
#include "tests/support/faulty_store.h"
#include "tests/support/manual_clock.h"
#include "tests/support/stores.h"

namespace weft::test::cluster_feed_test {
namespace {

using kube::Response;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

const resource::Key kCatalog{"shop", "catalog"};
const Json kWritten = {{"observedGeneration", 1}, {"nodes", 2}};
const Response kAbsent{404, R"({"details":{"name":"x"}})"};

Json Catalog(const Json& changes = Json::object()) {
  Json object = {
      {"metadata", {{"namespace", "shop"}, {"name", "catalog"}, {"uid", "first"}, {"resourceVersion", "1"}}},
      {"status", {{"observedGeneration", 1}, {"nodes", 1}}}};
  object.merge_patch(changes);
  return object;
}

Response Found(const Json& changes) { return {200, DumpJson(Catalog(changes))}; }

// Lists the catalog in shop, forbids other namespaces, keeps watches silent, and leaves the rest to a script.
class OneSource final : public kube::Transport {
 public:
  explicit OneSource(std::shared_ptr<Transport> rest) : rest_(std::move(rest)) {}
  Result<Response> Send(const kube::Request& request, std::stop_token stop) override {
    if (!request.target.contains("/shop/")) return Response{403};
    if (request.target.contains("limit=")) {
      return Response{
          200, DumpJson({{"metadata", {{"resourceVersion", "1"}}}, {"items", Json::array({Catalog()})}})};
    }
    if (!request.receive) return rest_->Send(request, stop);
    Pause(std::chrono::hours(1), stop);
    return Fail(kCancelled, "stopped");
  }

 private:
  std::shared_ptr<Transport> rest_;
};

class ClusterFeed : public testing::Test {
 protected:
  void Open(std::vector<Result<Response>> answers, controller::ClusterScope scope = {{"shop"}}) {
    server_ = Answering(std::move(answers));
    feed_.emplace(kube::Client(std::make_shared<OneSource>(server_)), resource::kSyncSource, scope, events_,
                  std::stop_token());
    Must(feed_->AwaitUsable({}));
    catalog_ = feed_->Find(kCatalog).value();
  }

  ManualClock clock_;
  kube::EventRecorder events_{kube::Client(Answering({})), "replica", clock_};
  std::shared_ptr<ScriptedTransport> server_;
  std::optional<controller::ClusterFeed> feed_;
  resource::Manifest catalog_;
};

TEST_F(ClusterFeed, CoversOnlyWhatItHasListedAndNamesItsSelector) {
  Open({}, {{"shop", "forbidden"}, "shard=a"});
  EXPECT_TRUE(feed_->Complete());
  EXPECT_EQ(feed_->Coverage("shop"), "cluster:shard=a");
  EXPECT_EQ(feed_->Coverage("forbidden"), std::nullopt);
  EXPECT_EQ(feed_->Coverage("unwatched"), std::nullopt);
}

TEST_F(ClusterFeed, WritesAStatusOnce) {
  Open({Found({{"status", kWritten}})});
  Must(feed_->WriteStatus(catalog_, kWritten));
  Must(feed_->WriteStatus(catalog_, kWritten));
  EXPECT_EQ(server_->requests().size(), 1);
  EXPECT_EQ(*feed_->Find(kCatalog)->status, kWritten);
}

TEST_F(ClusterFeed, ARejectedStatusIsAnErrorUnlessTheResourceIsAnother) {
  Open({Response{422}, Found({{"metadata", {{"uid", "second"}}}}), kAbsent, Response{422},
        Found(Json::object())});
  EXPECT_TRUE(feed_->WriteStatus(catalog_, kWritten));
  EXPECT_TRUE(feed_->WriteStatus(catalog_, kWritten));
  EXPECT_THAT(Failure(feed_->WriteStatus(catalog_, kWritten)), HasSubstr("HTTP 422"));
}

TEST_F(ClusterFeed, AFinalizerThatRacesWithAnothersKeepsBoth) {
  const Json both = {
      {"metadata", {{"resourceVersion", "2"}, {"finalizers", {"other", "weft.dev/finalizer"}}}}};
  Open({Found(Json::object()), Response{409},
        Found({{"metadata", {{"resourceVersion", "2"}, {"finalizers", {"other"}}}}}), Found(both)});
  Must(feed_->SetFinalizer(catalog_, true));
  EXPECT_EQ(Json::parse(server_->requests().back().body), both);
  EXPECT_TRUE(feed_->Find(kCatalog)->has_finalizer);
}

TEST_F(ClusterFeed, TheMirrorDropsOnlyWhatExistsInNoShard) {
  const TestStore store;
  const controller::StatusShelf shelf(*store, resource::kSyncSource);
  for (const char* key : {"away/unwatched", "shop/elsewhere", "shop/gone"})
    Must(shelf.Save(resource::Key::From(key), kWritten));
  Open({Found(Json::object()), kAbsent}, {{"shop"}, "shard=a"});
  const controller::ClusterMirror mirror(*feed_, shelf);
  ASSERT_TRUE(Eventually([&] { return !Must(shelf.Load()).contains({"shop", "gone"}); }));
  EXPECT_THAT(Must(shelf.Load()), ElementsAre(Key(resource::Key{"away", "unwatched"}), Key(kCatalog),
                                              Key(resource::Key{"shop", "elsewhere"})));
}

TEST_F(ClusterFeed, ABusyStoreKeepsNoStatusFromTheClusterAndCatchesUp) {
  const TestStore store;
  FaultyStore busy(*store);
  const controller::StatusShelf shelf(busy, resource::kSyncSource);
  busy.Pause(FaultyStore::Call::kBegin);
  Open({Found({{"status", kWritten}})});
  const controller::ClusterMirror mirror(*feed_, shelf);
  ASSERT_TRUE(Eventually([&] { return busy.Waiting(FaultyStore::Call::kBegin) == 1; }));
  Must(feed_->WriteStatus(catalog_, kWritten));
  busy.Resume(FaultyStore::Call::kBegin);
  EXPECT_TRUE(Eventually([&] {
    const auto statuses = Must(shelf.Load());
    return statuses.contains(kCatalog) && *statuses.at(kCatalog) == kWritten;
  }));
}

}  // namespace
}  // namespace weft::test::cluster_feed_test
