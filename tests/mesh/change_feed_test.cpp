#include "mesh/change_feed.h"

#include <atomic>
#include <mutex>

#include "store/change_log.h"
#include "tests/support/faulty_store.h"
#include "tests/support/store_writes.h"
#include "tests/support/stores.h"

namespace weft::test::change_feed {

using Call = FaultyStore::Call;

class Feed : public OnEachStore {
 protected:
  void Start() {
    feed_.emplace(faulty_);
    on_lost_ = feed_->OnLost([this] { ++losses_; });
    on_changes_ = feed_->OnChanges([this](const mesh::ChangeSet& set) {
      const std::scoped_lock lock(mutex_);
      for (const mesh::Change& change : set.changes) heard_ += change.path.str();
    });
  }
  bool Hears(const std::string& paths) {
    return Eventually([&] {
      const std::scoped_lock lock(mutex_);
      return heard_ == paths;
    });
  }

  FaultyStore faulty_{*store_};
  std::mutex mutex_;
  std::string heard_;
  std::atomic<int> losses_ = 0;
  std::optional<mesh::ChangeFeed> feed_;
  Subscription on_lost_;
  Subscription on_changes_;
};
INSTANTIATE_TEST_SUITE_P(, Feed, EachStore(), testing::PrintToStringParamName());

TEST_P(Feed, GivesTheCommitsOfEveryProcessFromItsStartInOrder) {
  InsertPaths(*store_, {"A"});
  Start();
  InsertPaths(*store_, {"C", "B"});
  InsertPaths(*store_.OpenAgain(), {"D"});
  EXPECT_TRUE(Hears("CBD"));
  EXPECT_EQ(losses_, 0);
}

TEST_P(Feed, SaysWhenItFailsAndWhenItIsBackAndThenCatchesUp) {
  Start();
  faulty_.FailEverything();
  ASSERT_TRUE(Eventually([&] { return losses_ == 1 && faulty_.Calls(Call::kRead) > 3; }));
  InsertPaths(*store_, {"A"});
  faulty_.Heal();
  EXPECT_TRUE(Hears("A"));
  EXPECT_GE(losses_, 2);
}

TEST_P(Feed, StartsWhileTheStoreIsDown) {
  faulty_.FailEverything();
  Start();
  faulty_.Heal();
  ASSERT_TRUE(Eventually([&] { return faulty_.Calls(Call::kAwaitChanges) > 0; }));
  InsertPaths(*store_, {"A"});
  EXPECT_TRUE(Hears("A"));
}

TEST_P(Feed, SaysWhenTheLogHasMovedOnWithoutIt) {
  faulty_.Pause(Call::kAwaitChanges);
  Start();
  InsertPaths(*store_, {"A"});
  Must(BeginWith(*store_)->Commit(
      {.notices = {{mesh::Notice::Kind::kSourceTouched, std::string(store::kLogBytes, 'x')}}}));
  faulty_.Resume(Call::kAwaitChanges);
  ASSERT_TRUE(Eventually([&] { return losses_ == 1; }));
  InsertPaths(*store_, {"B"});
  EXPECT_TRUE(Hears("B"));
}

}  // namespace weft::test::change_feed
