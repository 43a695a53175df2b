#include <fmt/format.h>

#include <future>

#include "mesh/records.h"
#include "store/change_log.h"
#include "tests/support/store_writes.h"
#include "tests/support/stores.h"

namespace weft::test::concurrency {

using mesh::Change;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

class Concurrency : public OnEachStore {
 protected:
  void Log(const mesh::ChangeSet& changes) { Must(BeginWith(*store_)->Commit(changes)); }
  mesh::Position Head() { return Must(Must(store_->Read())->Head()); }

  const std::unique_ptr<mesh::Store> other_ = store_.OpenAgain();
};
INSTANTIATE_TEST_SUITE_P(, Concurrency, EachStore(), testing::PrintToStringParamName());

TEST_P(Concurrency, WritersTakeTurnsAndLoseNoUpdate) {
  constexpr int kEach = 25;
  const auto count_up = [](mesh::Store* store, const std::vector<std::string>& locks) {
    for (int i = 0; i < kEach; ++i) {
      const auto transaction = BeginWith(*store, locks);
      const int count = std::stoi(Must(mesh::GetRecord(*transaction, "s", "count")).value_or("0"));
      Must(mesh::PutRecord(*transaction, "s", {"count", std::to_string(count + 1)}));
      Must(transaction->Commit({}));
    }
  };
  std::vector<std::future<void>> writers;
  for (mesh::Store* store : {&*store_, other_.get()}) {
    for (const auto& locks : {std::vector<std::string>{"a", "b"}, {"b", "a", "a"}}) {
      writers.push_back(std::async(std::launch::async, count_up, store, locks));
    }
  }
  for (auto& writer : writers) writer.get();
  EXPECT_EQ(Must(mesh::GetRecord(*Must(store_->Read()), "s", "count")), std::to_string(4 * kEach));
}

TEST_P(Concurrency, AWaitingWriterCanBeStoppedAndLeavesNoLockBehind) {
  for (mesh::Store* store : {&*store_, other_.get()}) {
    auto holder = BeginWith(*store_, {"b"});
    std::stop_source stop;
    auto waiter = std::async(std::launch::async, [&] {
      return Failure(store->Begin(std::vector<std::string>{"a", "b"}, stop.get_token()));
    });
    stop.request_stop();
    EXPECT_THAT(waiter.get(), StartsWith("Cancelled"));
    holder.reset();
    BeginWith(*store, {"a", "b"});
  }
}

TEST_P(Concurrency, OpeningDoesNotWaitForAWriter) {
  InsertPaths(*store_, {"A"});
  const auto transaction = BeginWith(*store_, {"partition/a"});
  Must(transaction->Delete(std::vector{P("A")}));
  EXPECT_THAT(StoredPaths(*store_.OpenAgain()), ElementsAre("A"));
}

TEST_P(Concurrency, APassMayLockTensOfThousandsOfPartitions) {
  std::vector<std::string> locks;
  for (int i = 0; i < 20'000; ++i) locks.push_back(fmt::format("partition/{}", i));
  EXPECT_EQ(Failure(BeginWith(*store_, locks)->Commit({})), "ok");
}

TEST_P(Concurrency, ACommitIsOneEntryWithItsChangesAndNoticesInOrder) {
  const mesh::ChangeSet changes{
      .changes = {{Change::Kind::kCreated, P("Z é")},
                  {Change::Kind::kDeleted, P("A")},
                  {Change::Kind::kUpdated, P("m")}},
      .notices = {{mesh::Notice::Kind::kPartitionLeft, "A"}, {mesh::Notice::Kind::kSourceTouched, ""}}};
  Log({});
  EXPECT_EQ(Head(), 0);
  Log(changes);
  Log({.notices = {{mesh::Notice::Kind::kPassRequested, "shop/catalog"}}});

  const mesh::LogPage page = Must(other_->AwaitChanges(0, {}));
  ASSERT_EQ(page.entries.size(), 2);
  EXPECT_EQ(page.entries[0].changes, changes.changes);
  EXPECT_EQ(page.entries[0].notices, changes.notices);
  EXPECT_EQ(page.entries[1].notices.at(0).subject, "shop/catalog");
  EXPECT_EQ(page.entries[1].position, Head());
}

TEST_P(Concurrency, AFollowerMissesNoCommitOfWritersSideBySide) {
  constexpr int kEach = 25;
  std::vector<std::future<void>> writers;
  for (int writer = 0; writer < 4; ++writer) {
    writers.push_back(std::async(std::launch::async, [&, writer] {
      for (int i = 0; i < kEach; ++i)
        InsertPaths(writer % 2 ? *store_ : *other_, {fmt::format("P{}/{}", writer, i)});
    }));
  }
  std::set<mesh::Path> heard;
  for (mesh::Position position = 0; position < 4 * kEach;) {
    const mesh::LogPage page = Must(store_->AwaitChanges(position, {}));
    ASSERT_EQ(page.resume_at, std::nullopt);
    for (const mesh::ChangeSet& entry : page.entries) {
      position = entry.position;
      heard.insert(entry.changes.at(0).path);
      EXPECT_TRUE(Must(mesh::GetNode(*Must(store_->Read()), entry.changes[0].path)));
    }
  }
  for (auto& writer : writers) writer.get();
  EXPECT_EQ(heard.size(), 4 * kEach);
}

TEST_P(Concurrency, AWaitForChangesCanBeStopped) {
  std::stop_source stop;
  auto waiter =
      std::async(std::launch::async, [&] { return Failure(store_->AwaitChanges(0, stop.get_token())); });
  stop.request_stop();
  EXPECT_THAT(waiter.get(), StartsWith("Cancelled"));
}

TEST_P(Concurrency, AFollowerThatTheLogHasLeftBehindIsToldWhereToResume) {
  const mesh::ChangeSet small{.changes = {{Change::Kind::kCreated, P("A")}}};
  const mesh::ChangeSet bulk{
      .notices = {{mesh::Notice::Kind::kSourceTouched, std::string(store::kLogBytes, 'x')}}};
  Log(small);
  Log(bulk);
  Log(small);
  const mesh::LogPage behind = Must(store_->AwaitChanges(0, {}));
  EXPECT_THAT(behind.entries, IsEmpty());
  EXPECT_EQ(behind.resume_at, 3);
  EXPECT_EQ(Must(store_->AwaitChanges(1, {})).entries.size(), 2) << "an entry outlives its own size";
}

TEST_P(Concurrency, AFollowerAheadOfARestoredLogIsToldWhereToResume) {
  InsertPaths(*store_, {"A"});
  EXPECT_EQ(Must(store_->AwaitChanges(7, {})).resume_at, 1);
}

}  // namespace weft::test::concurrency
