#include "controller/cluster_cache.h"

#include <nlohmann/json.hpp>

#include "tests/support/expect.h"

namespace weft::test::cluster_cache_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

Json Object(const std::string& name, int version, const Json& changes = Json::object()) {
  Json object = {{"metadata",
                  {{"namespace", "shop"},
                   {"name", name},
                   {"uid", "first"},
                   {"generation", 1},
                   {"resourceVersion", std::to_string(version)}}},
                 {"spec", {{"url", "a"}}},
                 {"status", {{"observedGeneration", -1}}}};
  object.merge_patch(changes);
  return object;
}

Json WithNodes(int nodes) { return {{"status", {{"observedGeneration", 1}, {"nodes", nodes}}}}; }

class ClusterCache : public testing::Test {
 protected:
  void List(std::vector<Json> objects) {
    cache_.Begin();
    for (Json& object : objects) cache_.Listed(object);
    cache_.Commit();
  }
  void Changed(Json object) { cache_.Changed(object); }
  void Wrote(Json object) { cache_.Wrote(object); }
  resource::Manifest A() const { return cache_.Find({"shop", "a"}).value(); }
  std::vector<std::string> Heard() { return std::exchange(heard_, {}); }

  controller::ClusterCache::Signals signals_;
  controller::ClusterCache cache_{signals_};
  std::vector<std::string> heard_;
  Subscription subscription_ =
      signals_.changed.Add([this](const resource::Key& key) { heard_.push_back(key.name); });
};

TEST_F(ClusterCache, AnotherListTellsWhatWasDeletedRecreatedOrAdded) {
  List({Object("same", 1), Object("deleted", 2), Object("recreated", 3)});
  Heard();
  List({Object("same", 1), Object("recreated", 8, {{"metadata", {{"uid", "second"}}}}), Object("added", 9)});
  EXPECT_THAT(Heard(), UnorderedElementsAre("deleted", "recreated", "added"));
  EXPECT_FALSE(cache_.Find({"shop", "deleted"}));
}

TEST_F(ClusterCache, AListThatFailsChangesNothing) {
  List({Object("a", 1), Object("b", 2)});
  Heard();
  cache_.Begin();
  Json half = Object("c", 3);
  cache_.Listed(half);
  cache_.Failed({kube::kUnavailable, "lost"});
  EXPECT_THAT(Heard(), IsEmpty());
  EXPECT_THAT(cache_.Keys(), ElementsAre(resource::Key{"shop", "a"}, resource::Key{"shop", "b"}));
  EXPECT_TRUE(cache_.Standing().value());
}

TEST_F(ClusterCache, ListenersHearOfRequestsAndNotOfStatus) {
  List({Object("a", 1)});
  EXPECT_EQ(A().status, nullptr);
  Heard();
  Changed(Object("a", 2, WithNodes(3)));
  Changed(Object("a", 3, {{"metadata", {{"annotations", {{"other.example/note", "x"}}}}}}));
  EXPECT_THAT(Heard(), IsEmpty());
  for (const Json& change :
       {Json{{"generation", 2}}, Json{{"annotations", {{"weft.dev/requested-at", "now"}}}},
        Json{{"deletionTimestamp", "2027-01-01T00:00:00Z"}}}) {
    Changed(Object("a", 4));
    Heard();
    Changed(Object("a", 5, {{"metadata", change}}));
    EXPECT_THAT(Heard(), ElementsAre("a")) << change;
  }
}

TEST_F(ClusterCache, AnEventOlderThanOurWriteBringsItsSpecAndNotItsStatus) {
  List({Object("a", 8)});
  Wrote(Object("a", 10, WithNodes(3)));
  Changed(Object("a", 9, {{"metadata", {{"generation", 2}}}}));
  EXPECT_EQ(A().generation, 2);
  EXPECT_EQ(A().status->at("nodes"), 3);
  Changed(Object("a", 11, WithNodes(4)));
  EXPECT_EQ(A().status->at("nodes"), 4);
  Wrote(Object("a", 10, WithNodes(3)));
  EXPECT_EQ(A().status->at("nodes"), 4);
}

TEST_F(ClusterCache, AWriteDuringAListOutlivesItAndOneBeforeDoesNot) {
  List({Object("a", 8)});
  cache_.Begin();
  Json old = Object("a", 8);
  cache_.Listed(old);
  Wrote(Object("a", 10, WithNodes(3)));
  cache_.Commit();
  EXPECT_EQ(A().status->at("nodes"), 3);
  List({Object("a", 2, WithNodes(1))});  // As from a server that was restored from a backup.
  EXPECT_EQ(A().status->at("nodes"), 1);
}

TEST_F(ClusterCache, TheAnswerToAWriteNeverBringsAResourceBack) {
  List({Object("a", 1)});
  Json gone = Object("a", 3);
  cache_.Removed(gone);
  Wrote(Object("a", 2, WithNodes(3)));
  EXPECT_THAT(cache_.Keys(), IsEmpty());
  Changed(Object("a", 4, {{"metadata", {{"uid", "second"}}}}));
  Wrote(Object("a", 5, WithNodes(3)));
  EXPECT_EQ(A().status, nullptr);
}

}  // namespace
}  // namespace weft::test::cluster_cache_test
