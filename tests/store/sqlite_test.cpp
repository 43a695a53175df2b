#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>

#include "store/backup.h"
#include "store/sqlite/store.h"
#include "tests/support/store_writes.h"
#include "tests/support/stores.h"
#include "tests/support/workspace.h"

namespace weft::test::sqlite {

namespace fs = std::filesystem;
using store::IfMissing;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr std::size_t kMebibyte = 1 << 20;

std::vector<mesh::StoredNode> Mebibytes(int count) {
  std::vector<mesh::StoredNode> nodes;
  for (int i = 0; i < count; ++i)
    nodes.push_back(BareNode(fmt::format("Big/{}", i), "", std::string(kMebibyte, '1')));
  return nodes;
}

TEST(Sqlite, TheWriteAheadLogShrinksAfterALargeCommitOrRollback) {
  const TestStore store;
  const std::string wal = store.location() + "-wal";
  for (const bool commit : {false, true}) {
    auto transaction = BeginWith(*store);
    Must(transaction->Insert(Mebibytes(32)));
    EXPECT_GT(fs::file_size(wal), 8 * kMebibyte);
    if (commit) Must(transaction->Commit({}));
    transaction.reset();
    EXPECT_EQ(fs::file_size(wal), 0);
  }
}

TEST(Sqlite, AReaderThatKeptTheLogFromShrinkingDoesNotLeaveItLargeForGood) {
  const TestStore store;
  const std::string wal = store.location() + "-wal";
  auto reader = Must(store->Read());
  InsertNodes(*store, Mebibytes(10));
  EXPECT_GT(fs::file_size(wal), 8 * kMebibyte);
  reader.reset();
  InsertPaths(*store, {"A"});
  EXPECT_EQ(fs::file_size(wal), 0);
}

TEST(Sqlite, AFullDiskFailsTheWriteAndNothingElse) {
  const TestStore store;
  InsertPaths(*store, {"A"});
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit full{kMebibyte, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  const auto transaction = BeginWith(*store);
  std::ignore = transaction->Insert(Mebibytes(2));
  const auto committed = transaction->Commit({});
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);

  EXPECT_THAT(Failure(committed), StartsWith("StoreUnavailable"));
  InsertPaths(*store, {"B"});
  EXPECT_THAT(StoredPaths(*store), ElementsAre("A", "B"));
}

TEST(Sqlite, AFileDeletedWhileInUseTakesNoMoreWrites) {
  const TestStore store;
  fs::remove(store.location());
  EXPECT_THAT(Failure(store->Begin({}, {})), HasSubstr("deleted or replaced"));
}

TEST(Sqlite, ANewFileIsPrivate) {
  const TestStore store;
  for (const char* suffix : {"", "-wal"}) {
    EXPECT_EQ(fs::status(store.location() + suffix).permissions(),
              fs::perms::owner_read | fs::perms::owner_write);
  }
}

TEST(Sqlite, WhatIsNotAStoreIsRefusedUntouched) {
  const Workspace folder;
  folder.Write({{"notes.txt", std::string(1000, 'x')}, {"other.db", ""}});
  Must(Must(store::SqliteConnection::Open(folder / "other.db"))->Run("CREATE TABLE theirs (a)"));
  for (const auto& [name, cause] :
       {std::pair("notes.txt", "not a database"), {"other.db", "another program's"}}) {
    const std::string before = Must(ReadFile(folder / name));
    EXPECT_THAT(Failure(store::Open(folder / name, IfMissing::kCreate)),
                AllOf(HasSubstr(name), HasSubstr(cause)));
    EXPECT_TRUE(Must(ReadFile(folder / name)) == before);
  }
  EXPECT_THAT(Failure(store::Open(folder.path(), IfMissing::kCreate)), HasSubstr("not a file"));
}

TEST(Sqlite, AMistypedUrlIsNotTakenForAFile) {
  for (const char* location :
       {"", "postgre://u:secret@h/d", "postgres:/u:secret@h/d", "host=h Password=secret"}) {
    EXPECT_THAT(Failure(store::Open(location, IfMissing::kFail)),
                AllOf(StartsWith("BadStoreLocation"), Not(HasSubstr("secret"))));
  }
}

TEST(Sqlite, ScratchStoresArePrivate) {
  const auto open = [] {
    return Must(store::Open(std::string(store::kScratchLocation), IfMissing::kCreate));
  };
  const auto first = open();
  InsertPaths(*first, {"A"});
  EXPECT_THAT(StoredPaths(*first), ElementsAre("A"));
  EXPECT_THAT(StoredPaths(*open()), ElementsAre());
}

TEST(Backup, HoldsWhatWasCommittedWhileAWriterIsAtWork) {
  const TestStore store;
  const Workspace folder;
  InsertPaths(*store, {"A"});
  const auto transaction = BeginWith(*store);
  Must(transaction->Insert(Mebibytes(20)));
  Must(store::Backup(store.location(), folder / "it's a copy.db", {}));

  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  const auto restored = Must(store::Open(folder / "it's a copy.db", IfMissing::kFail));
  const auto earlier = Must(restored->Read());
  InsertPaths(*restored, {"B"});
  EXPECT_THAT(StoredPaths(*restored), ElementsAre("A", "B"));
  EXPECT_EQ(Must(earlier->Head()), 1);
}

TEST(Backup, NeverReplacesAFileAndLeavesNothingWhenItFails) {
  const TestStore store;
  const Workspace folder;
  EXPECT_THAT(Failure(store::Backup(store.location(), store.location(), {})), HasSubstr("exists already"));
  EXPECT_THAT(Failure(store::Backup(folder / "none.db", folder / "copy.db", {})), StartsWith("NoStore"));
  EXPECT_THAT(Failure(store::Backup("postgres://127.0.0.1/weft", folder / "copy.db", {})),
              HasSubstr("pg_dump"));
  std::stop_source stop;
  stop.request_stop();
  InsertNodes(*store, Mebibytes(1));
  EXPECT_THAT(Failure(store::Backup(store.location(), folder / "copy.db", stop.get_token())),
              StartsWith("Cancelled"));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

}  // namespace weft::test::sqlite
