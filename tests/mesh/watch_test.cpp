#include "mesh/watch.h"

#include <fmt/format.h>
#include <rapidcheck.h>

#include <set>

#include "tests/support/expect.h"
#include "tests/support/store_writes.h"
#include "tests/support/test_mesh.h"

namespace weft::mesh::watch_test {
namespace {

using namespace test;
using testing::ElementsAre;
using testing::IsEmpty;
using Call = FaultyStore::Call;
using Lines = std::vector<std::string>;

const Viewer kReader{.name = "reader"};

class Watching : public testing::TestWithParam<StoreKind>, public TestMesh {
 protected:
  Watching() : TestMesh(GetParam()) {}

  Lines Start(std::string_view query, const Viewer& viewer = Viewer::System()) {
    watch_ = Must(mesh.OpenWatch(viewer, Must(ParseQuery(query))));
    return Drain();
  }
  // The events that are due, as "kind path", and then the reason if the watch has ended.
  Lines Drain() {
    Lines lines;
    for (bool busy = true; busy;) {
      const int reads = faulty.Calls(Call::kRead);
      const auto events = watch_->Next({}, {});
      if (!events) return lines.emplace_back(events.error().reason.name()), lines;
      for (const auto& [kind, stored] : *events) {
        lines.emplace_back(Trim(fmt::format("{} {}", NameOf(kind), stored.node.path.str())));
      }
      busy = !events->empty() || faulty.Calls(Call::kRead) != reads;
    }
    return lines;
  }

  std::unique_ptr<Watch> watch_;
};
INSTANTIATE_TEST_SUITE_P(, Watching, EachStore(), testing::PrintToStringParamName());

TEST_P(Watching, GivesTheSnapshotItsMarkerAndThenChanges) {
  Import({MakeNode("Shop/Cap"), MakeNode("Shop/Hat")});
  EXPECT_THAT(Start("namespace:Shop limit:1"),
              ElementsAre("reset", "node Shop/Cap", "node Shop/Hat", "synced"));
  Import(
      {MakeNode("Shop/Hat", "", "1"), MakeNode("Shop/Boot"), MakeNode("Shop/Boot/Lace"), MakeNode("Other/A")},
      {"Shop/Cap"});
  EXPECT_THAT(Drain(), ElementsAre("updated Shop/Hat", "created Shop/Boot", "deleted Shop/Cap"));
}

TEST_P(Watching, NodesComeAndGoAsTheyMatchTheFilter) {
  Import({MakeNode("Shop/Hat", "", R"({"sale":true})"), MakeNode("Shop/Cap"), MakeNode("Shop/Boot")});
  Start("namespace:Shop content.sale:true");
  Import({MakeNode("Shop/Hat"), MakeNode("Shop/Cap", "", R"({"sale":true})")}, {"Shop/Boot"});
  EXPECT_THAT(Drain(), ElementsAre("deleted Shop/Hat", "created Shop/Cap"));
}

TEST_P(Watching, ATypeComesBeforeItsInstancesWhereverItSorts) {
  Import({MakeNode("Shop/Z"), MakeNode("Shop/M", "Shop/Z"), MakeNode("Shop/A", "Shop/M"),
          MakeNode("Shop/S", "Shop/S")});
  EXPECT_THAT(Start("namespace:Shop"),
              ElementsAre("reset", "node Shop/Z", "node Shop/M", "node Shop/A", "node Shop/S", "synced"));
  Import({MakeNode("Shop/B")});
  Import({MakeNode("Shop/Y"), MakeNode("Shop/B", "Shop/Y")});
  EXPECT_THAT(Drain(), ElementsAre("created Shop/Y", "created Shop/B"));
}

TEST_P(Watching, NothingOfAPassThatWasRolledBackIsSeen) {
  Start("namespace:Shop");
  faulty.FailNext(Call::kCommit);
  ASSERT_FALSE(ImportThrough(faulty, {MakeNode("Shop/Type"), MakeNode("Shop/Hat", "Shop/Type")}));
  EXPECT_EQ(faulty.NodeWrites(), 2);
  Import({MakeNode("Shop/Cap")});
  EXPECT_THAT(Drain(), ElementsAre("created Shop/Cap"));
}

TEST_P(Watching, ASnapshotOfManyPagesIsOfOneRevisionAtItsMarker) {
  std::vector<std::string> paths;
  for (int n = 1000; n < 1600; ++n) paths.push_back(fmt::format("Shop/{}", n));
  InsertPaths(*store, paths);
  HoldFeed();
  watch_ = Must(mesh.OpenWatch(Viewer::System(), Must(ParseQuery("namespace:Shop"))));
  ASSERT_LT(Must(watch_->Next({}, {})).size(), paths.size());

  Must(ImportThrough(*store, {MakeNode("Shop/0"), MakeNode("Shop/Z")}, {"Shop/1000"}));
  EXPECT_EQ(Drain().back(), "node Shop/Z");
  ReleaseFeed();
  EXPECT_THAT(Drain(), ElementsAre("node Shop/0", "deleted Shop/1000", "synced"));
}

TEST_P(Watching, ALostFeedGivesAFreshSnapshot) {
  Start("namespace:Shop");
  std::atomic<int> losses = 0;
  const auto counting = feed.OnLost([&] { ++losses; });
  faulty.FailNext(Call::kAwaitChanges);
  ASSERT_TRUE(Eventually([&] { return losses >= 2; }));
  Import({MakeNode("Shop/Hat")});
  EXPECT_THAT(Drain(), ElementsAre("reset", "node Shop/Hat", "synced"));
}

TEST_P(Watching, AFailingStoreEndsTheWatchAndDeletesNothing) {
  Import({MakeNode("Shop/Hat")});
  Start("namespace:Shop");
  Import({MakeNode("Shop/Hat", "", "1")});
  faulty.FailNext(Call::kGet);
  EXPECT_THAT(Drain(), ElementsAre("StoreUnavailable"));
}

TEST_P(Watching, ARevokedGrantEndsItBeforeAnythingElseOfThatCommit) {
  Import({GrantNode("Shop", "reader", "Viewer")});
  Start("namespace:Shop/Items", kReader);
  Import({MakeNode("Shop/Items/Secret")}, {"Shop/_Access/reader"});
  EXPECT_THAT(Drain(), ElementsAre("AccessRevoked"));
}

TEST_P(Watching, ClosingAFolderThatWasShownEndsIt) {
  Import({GrantNode("Shop", "reader", "Viewer"), MakeNode("Shop/Items/Hat")});
  Start("path:Shop scope:subtree", kReader);
  Import({PolicyNode("Shop/Items", R"({"read":false})")});
  EXPECT_THAT(Drain(), ElementsAre("AccessRevoked"));
}

TEST_P(Watching, AClosedFolderComesAndGoesUnnoticedUntilAGrantOpensIt) {
  Import({GrantNode("Shop", "reader", "Viewer")});
  Start("path:Shop scope:subtree -nodeType:AccessAssignment|PartitionAccessPolicy", kReader);
  Import({MakeNode("Shop/Vault/A"), MakeNode("Shop/Vault/B"),
          PolicyNode("Shop/Vault", R"({"breaksInheritance":true})")});
  EXPECT_THAT(Drain(), IsEmpty());
  Import({}, {"Shop/Vault/B"});
  EXPECT_THAT(Drain(), IsEmpty());
  Import({GrantNode("Shop/Vault", "reader", "Viewer")});
  EXPECT_THAT(Drain(), ElementsAre("created Shop/Vault/A"));
}

TEST_P(Watching, AnEndedWatchMakesRoomForAnother) {
  std::vector<std::unique_ptr<Watch>> watches;
  while (watches.size() < 256) watches.push_back(Must(mesh.OpenWatch(kReader, {.anchor = P("Shop")})));
  EXPECT_EQ(mesh.OpenWatch(kReader, {.anchor = P("Shop")}).error().reason, kTooManyWatches);
  watches.pop_back();
  EXPECT_TRUE(mesh.OpenWatch(kReader, {.anchor = P("Shop")}));
}

TEST_P(Watching, ApplyingItsEventsGivesWhatTheQueryGives) {
  Start("namespace:Shop content.on:true");
  std::set<std::string> mirror;
  EXPECT_TRUE(rc::check([&] {
    for (int commits = *rc::gen::inRange(1, 3); commits > 0; --commits) {
      const std::string path = *rc::gen::element<std::string>("Shop/A", "Shop/B", "Shop/C", "Shop/C/D");
      const std::string content =
          *rc::gen::element<std::string>("", "{}", R"({"on":true})", R"({"on":true,"n":1})");
      content.empty() && Stored(path) ? Import({}, {path}) : Import({MakeNode(path, "", content)});
    }
    for (const std::string& line : Drain()) {
      const std::string path = line.substr(line.find(' ') + 1);
      RC_ASSERT(mirror.contains(path) != line.starts_with("created"));
      line.starts_with("deleted") ? void(mirror.erase(path)) : void(mirror.insert(path));
    }
    const auto page = Must(mesh.Find(Viewer::System(), Must(ParseQuery("namespace:Shop content.on:true"))));
    RC_ASSERT(Lines(mirror.begin(), mirror.end()) == PathsOfNodes(page.items));
  }));
}

TEST(WatchInbox, OneThatFallsBehindGetsAGapInPlaceOfItsCommits) {
  WatchHub hub;
  const auto inbox = Must(hub.Join(P("Shop")));
  const auto publish = [&](std::size_t commits) {
    while (commits-- > 0) hub.Publish({.position = 1, .changes = {{Change::Kind::kUpdated, P("shop/Hat")}}});
    return hub.Take(*inbox, {}, std::nullopt, {});
  };
  EXPECT_EQ(publish(WatchHub::kMaxQueuedCommits).commits.size(), WatchHub::kMaxQueuedCommits);
  const auto behind = publish(WatchHub::kMaxQueuedCommits + 5);
  EXPECT_TRUE(behind.gap);
  EXPECT_THAT(behind.commits, IsEmpty());
  EXPECT_FALSE(publish(1).gap);
}

}  // namespace
}  // namespace weft::mesh::watch_test
