#include "controller/folder_watcher.h"

#include "tests/support/expect.h"
#include "tests/support/workspace.h"

namespace weft::controller::folder_watcher_test {

namespace fs = std::filesystem;
using test::Eventually;

const resource::Key kKey{"ns", "a"};
const resource::Key kOther{"ns", "b"};

// Without threads or delays, so that "no change" can be asserted.
class InotifyWatchesTest : public testing::Test {
 protected:
  bool Changed() { return watches_.ReadChanges().contains(kKey); }

  test::Workspace folder_;
  InotifyWatches watches_{1000};
};

TEST_F(InotifyWatchesTest, GitStateSiblingsAndReadsAreNoChange) {
  folder_.Write({{"nodes/a/b.json", "1"}, {"nodes/.git/HEAD", "1"}});
  ASSERT_TRUE(watches_.Place(kKey, folder_ / "nodes", Reach::kTree));
  const auto before = Fingerprint(folder_ / "nodes", Reach::kTree);
  folder_.Write({{"nodes/.git/HEAD", "2"}, {"nodes/.weft/mesh.db", "2"}, {"sibling/c.json", "2"}});
  test::Must(ReadFile(folder_ / "nodes/a/b.json"));
  EXPECT_FALSE(Changed());
  EXPECT_EQ(Fingerprint(folder_ / "nodes", Reach::kTree), before);

  test::Must(WriteFile(folder_ / "nodes/a/b.json", "22"));
  EXPECT_TRUE(Changed());
  EXPECT_NE(Fingerprint(folder_ / "nodes", Reach::kTree), before);
}

TEST_F(InotifyWatchesTest, KeysShareAFolderAndLeaveItOneByOne) {
  watches_.Place(kKey, folder_.path(), Reach::kTree);
  watches_.Place(kOther, folder_.path(), Reach::kTree);
  watches_.Remove(kOther);
  folder_.Write({{"a.json", "1"}});
  EXPECT_THAT(watches_.ReadChanges(), testing::ElementsAre(testing::Key(kKey)));
  watches_.Remove(kKey);
  folder_.Write({{"a.json", "2"}});
  EXPECT_FALSE(Changed());
}

TEST_F(InotifyWatchesTest, TheTopLevelFollowsLinksAndLeavesSubfoldersAlone) {
  folder_.Write({{"manifests/nodes/a.json", "1"}, {"elsewhere/real.yaml", "1"}});
  fs::create_symlink("../elsewhere/real.yaml", folder_ / "manifests/link.yaml");
  fs::create_symlink("loop.yaml", folder_ / "manifests/loop.yaml");
  watches_.Place(kKey, folder_ / "manifests", Reach::kTopLevel);
  folder_.Write({{"manifests/nodes/a.json", "2"}});
  EXPECT_FALSE(Changed());
  test::Must(WriteFile(folder_ / "elsewhere/real.yaml", "2"));
  EXPECT_TRUE(Changed());
}

// The parameter is the number of watches allowed. With one, the folder is polled.
class FolderWatcherTest : public testing::TestWithParam<std::size_t> {
 protected:
  // Stands for a reconciler: it reads the file whenever it is woken.
  bool WokenToFind(const std::string& content) {
    return Eventually([&] {
      const std::scoped_lock lock(mutex_);
      return found_ == content;
    });
  }

  test::Workspace folder_;
  const fs::path top_ = folder_ / "site/current";
  std::mutex mutex_;
  std::string found_;
  FolderWatcher watcher_{[this](const resource::Key&) {
                           const std::scoped_lock lock(mutex_);
                           found_ = ReadFile(top_ / "a/b/file").value_or("nothing");
                         },
                         Reach::kTree, GetParam()};
};
INSTANTIATE_TEST_SUITE_P(, FolderWatcherTest, testing::Values(FolderWatcher::kMaxWatchesPerPath, 1),
                         [](const auto& info) { return info.param == 1 ? "Polled" : "Notified"; });

TEST_P(FolderWatcherTest, FollowsAFolderThatIsMadeLaterIntoItsNewSubfolders) {
  watcher_.Watch(kKey, top_);
  folder_.Write({{"site/current/a/b/file", "made"}});
  ASSERT_TRUE(WokenToFind("made"));
  test::Must(WriteFile(top_ / "a/b/file", "edited in place"));
  ASSERT_TRUE(WokenToFind("edited in place"));
  fs::rename(folder_ / "site", folder_ / "away");
  EXPECT_TRUE(WokenToFind("nothing"));
}

TEST_P(FolderWatcherTest, FollowsASwappedLink) {
  folder_.Write({{"site/1/a/b/file", "one"}, {"site/2/a/b/file", "two"}});
  fs::create_symlink("1", top_);
  watcher_.Watch(kKey, top_);
  fs::create_symlink(folder_ / "site/2", folder_ / "next");
  fs::rename(folder_ / "next", top_);
  ASSERT_TRUE(WokenToFind("two"));
  folder_.Write({{"site/2/a/b/file", "three"}});
  EXPECT_TRUE(WokenToFind("three"));
}

TEST_P(FolderWatcherTest, AFolderThatNeverRestsIsWokenAllTheSame) {
  folder_.Write({{"site/current/a/b/file", "steady"}});
  watcher_.Watch(kKey, top_);
  const std::jthread noise([&](const std::stop_token& stop) {
    for (int i = 0; !stop.stop_requested(); ++i) test::Must(WriteFile(top_ / "log", std::to_string(i)));
  });
  EXPECT_TRUE(WokenToFind("steady"));
}

}  // namespace weft::controller::folder_watcher_test
