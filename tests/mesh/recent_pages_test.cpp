#include "tests/support/expect.h"
#include "tests/support/test_mesh.h"

namespace weft::mesh::recent_pages_test {

using namespace test;
using testing::ElementsAre;
using testing::IsEmpty;

class RepeatedListing : public testing::Test {
 protected:
  RepeatedListing() { mesh_.Import({MakeNode("P"), MakeNode("P/a")}); }

  std::vector<std::string> Listed(const Viewer& viewer = Viewer::System()) {
    std::vector<std::string> paths;
    std::ignore = mesh_.mesh.Ask(viewer, Must(ParseQuery("namespace:P select:path")), [&](const auto& page) {
      if (!page) return paths.push_back(std::string(page.error().reason.name()));
      for (const StoredNode& stored : page->items) paths.push_back(stored.node.path.str());
    });
    return paths;
  }

  TestMesh mesh_{StoreKind::kSqlite};
};

TEST_F(RepeatedListing, IsReadOnce) {
  mesh_.faulty.ResetCounts();
  EXPECT_THAT(Listed(), ElementsAre("P/a"));
  EXPECT_THAT(Listed(), ElementsAre("P/a"));
  EXPECT_EQ(mesh_.faulty.Calls(FaultyStore::Call::kScan), 1);
}

TEST_F(RepeatedListing, ShowsACommitThatTheFeedHasNotBroughtYet) {
  Listed();
  mesh_.HoldFeed();
  Must(mesh_.ImportThrough(*mesh_.store, {MakeNode("P/b")}));
  EXPECT_THAT(Listed(), ElementsAre("P/a", "P/b"));
  mesh_.ReleaseFeed();
}

TEST_F(RepeatedListing, IsNotSharedBetweenViewers) {
  EXPECT_THAT(Listed(), ElementsAre("P/a"));
  EXPECT_THAT(Listed(Viewer::Anonymous()), IsEmpty());
}

TEST_F(RepeatedListing, DoesNotKeepAFailure) {
  mesh_.faulty.FailNext(FaultyStore::Call::kScan);
  EXPECT_THAT(Listed(), ElementsAre("StoreUnavailable"));
  EXPECT_THAT(Listed(), ElementsAre("P/a"));
}

}  // namespace weft::mesh::recent_pages_test
