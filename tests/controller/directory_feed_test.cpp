#include "controller/directory_feed.h"

#include <nlohmann/json.hpp>

#include "resource/instance_action.h"
#include "resource/sync_source.h"
#include "tests/support/expect.h"
#include "tests/support/faulty_store.h"
#include "tests/support/manual_clock.h"
#include "tests/support/stores.h"

namespace weft::controller::directory_feed_test {

using resource::Manifest;
using test::Must;
using testing::ElementsAre;
using testing::IsEmpty;
using Call = test::FaultyStore::Call;

const Json kFinished = {{"phase", "Succeeded"}};

Manifest Declared(const std::string& name, const std::string& spec = "{tag: 1}") {
  return {.key = {"ns", name},
          .file = "/manifests/a.yaml",
          .document = std::make_shared<Document>(Must(ParseYaml("spec: " + spec)).at(0))};
}

class DirectoryFeedTest : public testing::Test {
 protected:
  explicit DirectoryFeedTest(DirectoryKind kind = {&resource::kSyncSource}) : kind_(kind) { Restart(); }

  void Restart(const std::string& coverage = "here") {
    subscription_.reset();
    feed_.emplace(kind_, coverage, store_, clock_, std::stop_token());
    subscription_ = feed_->OnChange([this](const resource::Key& key) { heard_.push_back(key.name); });
  }
  // Gives the names that were announced.
  std::vector<std::string> Apply(const std::vector<Manifest>& listed, bool clean = true) {
    heard_.clear();
    Must(feed_->Apply(listed, clean));
    return heard_;
  }
  std::vector<std::string> RemoveAll() {
    Apply({});
    clock_.Advance(kAbsenceBeforeDeletion);
    return Apply({});
  }
  Manifest Get(const std::string& name) { return feed_->Find({"ns", name}).value(); }
  std::size_t StoredStatuses() { return Must(StatusShelf(store_, *kind_.kind).Load()).size(); }

  DirectoryKind kind_;
  test::ManualClock clock_;
  test::TestStore real_;
  test::FaultyStore store_{*real_};
  std::optional<DirectoryFeed> feed_;
  std::vector<std::string> heard_;
  Subscription subscription_;
};

TEST_F(DirectoryFeedTest, ResourcesAreCreatedAndAnnouncedInTheOrderOfTheListing) {
  EXPECT_THAT(Apply({Declared("z"), Declared("a")}), ElementsAre("z", "a"));
  EXPECT_LT(Get("z").created, Get("a").created);
  EXPECT_NE(Get("z").uid, Get("a").uid);
}

TEST_F(DirectoryFeedTest, OnlyAChangeOfMeaningRaisesTheGeneration) {
  Apply({Declared("a", "{tag: 1.1, on: true}")});
  EXPECT_THAT(Apply({Declared("a", "{on: True, tag: '1.1'} # same")}), IsEmpty());
  Manifest annotated = Declared("a", "{tag: 1.1, on: true}");
  annotated.annotations["weft.dev/requested-at"] = "now";
  EXPECT_THAT(Apply({annotated}), ElementsAre("a"));
  EXPECT_EQ(Get("a").generation, 1);
  EXPECT_THAT(Apply({Declared("a", "{tag: 1.10, on: true}")}), ElementsAre("a"));
  EXPECT_EQ(Get("a").generation, 2);
}

TEST_F(DirectoryFeedTest, IdentityAndStatusSurviveARestartThatWritesNothing) {
  Apply({Declared("a")});
  Apply({Declared("a", "{tag: 2}")});
  const Manifest before = Get("a");
  Must(feed_->WriteStatus(before, kFinished));
  ASSERT_GT(store_.Calls(Call::kBegin), 0);

  Restart();
  store_.ResetCounts();
  clock_.Advance(std::chrono::hours(1));
  Apply({Declared("a", "{tag: 2}")});
  const Manifest after = Get("a");
  EXPECT_EQ(std::tie(after.uid, after.generation, after.created),
            std::tie(before.uid, before.generation, before.created));
  EXPECT_EQ(*after.status, kFinished);
  Must(feed_->WriteStatus(after, kFinished));
  EXPECT_EQ(store_.Calls(Call::kBegin), 0);
}

TEST_F(DirectoryFeedTest, NothingIsDeletedWhileAFileIsFaulty) {
  Apply({Declared("a")}, false);
  EXPECT_FALSE(feed_->Complete());
  Apply({}, false);
  clock_.Advance(std::chrono::hours(1));
  EXPECT_THAT(Apply({}, false), IsEmpty());
  EXPECT_EQ(feed_->Keys().size(), 1U);
  EXPECT_THAT(RemoveAll(), ElementsAre("a"));
  EXPECT_THAT(feed_->Keys(), IsEmpty());
  EXPECT_TRUE(feed_->Complete());
}

TEST_F(DirectoryFeedTest, AFileThatIsEmptyForAMomentDeletesNothing) {
  Apply({Declared("a")});
  for (int save = 0; save < 2; ++save) {
    EXPECT_THAT(Apply({}), IsEmpty());
    EXPECT_TRUE(feed_->AwaitsAbsence());
    clock_.Advance(kAbsenceBeforeDeletion);
    EXPECT_THAT(Apply({Declared("a")}), IsEmpty());
    EXPECT_FALSE(feed_->AwaitsAbsence());
  }
}

TEST_F(DirectoryFeedTest, TheFinalizerKeepsADeletedResourceUntilItIsLifted) {
  Apply({Declared("a")});
  Must(feed_->SetFinalizer(Get("a"), true));
  Must(feed_->WriteStatus(Get("a"), kFinished));
  EXPECT_THAT(RemoveAll(), ElementsAre("a"));
  EXPECT_TRUE(Get("a").deleting);
  EXPECT_THAT(RemoveAll(), IsEmpty());
  EXPECT_EQ(StoredStatuses(), 1U);

  Must(feed_->SetFinalizer(Get("a"), false));
  EXPECT_THAT(heard_, ElementsAre("a"));
  EXPECT_THAT(feed_->Keys(), IsEmpty());
  EXPECT_EQ(StoredStatuses(), 0U);
}

TEST_F(DirectoryFeedTest, AResourceThatReturnsWhileItIsBeingDeletedStays) {
  Apply({Declared("a")});
  Must(feed_->SetFinalizer(Get("a"), true));
  RemoveAll();
  const Manifest deleting = Get("a");
  EXPECT_THAT(Apply({Declared("a")}), ElementsAre("a"));
  Must(feed_->SetFinalizer(deleting, false));
  EXPECT_FALSE(Get("a").deleting);
}

TEST_F(DirectoryFeedTest, ASourceThatIsMadeAgainIsAnotherOne) {
  Apply({Declared("a")});
  const Manifest first = Get("a");
  Must(feed_->WriteStatus(first, kFinished));
  RemoveAll();
  Apply({Declared("a")});
  Must(feed_->WriteStatus(first, kFinished));
  EXPECT_NE(Get("a").uid, first.uid);
  EXPECT_EQ(Get("a").status, nullptr);
}

TEST_F(DirectoryFeedTest, WhatIsMissingAtStartUpIsGoneWithoutBeingFinalized) {
  Apply({Declared("a")});
  Must(feed_->SetFinalizer(Get("a"), true));
  Must(feed_->WriteStatus(Get("a"), kFinished));

  Restart("another directory");
  EXPECT_THAT(Apply({}), IsEmpty());
  Restart();
  EXPECT_THAT(Apply({}, false), IsEmpty());
  EXPECT_EQ(StoredStatuses(), 1U);
  EXPECT_THAT(Apply({}), ElementsAre("a"));
  EXPECT_FALSE(feed_->Find({"ns", "a"}));
  EXPECT_EQ(StoredStatuses(), 0U);
}

TEST_F(DirectoryFeedTest, NothingIsShownThatTheStoreDidNotTake) {
  store_.FailNext(Call::kCommit);
  EXPECT_FALSE(feed_->Apply(std::vector{Declared("a")}, true));
  EXPECT_THAT(feed_->Keys(), IsEmpty());
  EXPECT_THAT(Apply({Declared("a")}), ElementsAre("a"));
  store_.FailNext(Call::kCommit);
  EXPECT_FALSE(feed_->WriteStatus(Get("a"), kFinished));
  EXPECT_EQ(Get("a").status, nullptr);
}

TEST_F(DirectoryFeedTest, ReadsGoOnWhileAStatusWaitsForTheStore) {
  Apply({Declared("a")});
  store_.Pause(Call::kBegin);
  std::jthread writer([&] { EXPECT_TRUE(feed_->WriteStatus(Get("a"), kFinished)); });
  ASSERT_TRUE(test::Eventually([&] { return store_.Waiting(Call::kBegin) == 1; }));
  EXPECT_EQ(Get("a").status, nullptr);
  store_.Resume(Call::kBegin);
  writer.join();
  EXPECT_EQ(*Get("a").status, kFinished);
}

class DirectoryActionTest : public DirectoryFeedTest {
 protected:
  DirectoryActionTest() : DirectoryFeedTest({&resource::kInstanceAction, true}) {
    Apply({Declared("a")});
    Must(feed_->WriteStatus(Get("a"), kFinished));
    uid_ = Get("a").uid;
  }
  bool IsTheFinishedOne() { return Get("a").uid == uid_ && Get("a").status && *Get("a").status == kFinished; }

  std::string uid_;
};

TEST_F(DirectoryActionTest, StaysFinishedWhenItsFileIsRemovedAndPutBack) {
  RemoveAll();
  EXPECT_EQ(StoredStatuses(), 0U);
  Restart("moved");
  Apply({Declared("a")});
  EXPECT_TRUE(IsTheFinishedOne());
  EXPECT_EQ(StoredStatuses(), 1U);
}

TEST_F(DirectoryActionTest, StaysFinishedUnderEverySpecThatItHasHad) {
  Apply({Declared("a", "{tag: 2}")});
  EXPECT_TRUE(IsTheFinishedOne());
  Restart();
  Apply({});
  Apply({Declared("a")});
  EXPECT_TRUE(IsTheFinishedOne());
}

TEST_F(DirectoryActionTest, ItsNameCanBeUsedAgainForAnotherSpec) {
  RemoveAll();
  Apply({Declared("a", "{tag: 2}")});
  EXPECT_EQ(Get("a").status, nullptr);
  RemoveAll();
  Apply({Declared("a")});
  EXPECT_TRUE(IsTheFinishedOne());
}

TEST_F(DirectoryActionTest, OneThatFinishedInAClusterStaysFinished) {
  Must(StatusShelf(store_, *kind_.kind).Save({"ns", "b"}, kFinished));
  Restart();
  Apply({Declared("b")});
  EXPECT_EQ(*Get("b").status, kFinished);
}

}  // namespace weft::controller::directory_feed_test
