#include "source/directory_tree.h"

#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/source/git_support.h"
#include "tests/support/workspace.h"

namespace weft::source::directory_tree_test {

namespace fs = std::filesystem;
using test::Failure;
using test::Must;
using testing::ElementsAre;
using testing::StartsWith;

class DirectoryTrees : public testing::Test {
 protected:
  Result<std::unique_ptr<Tree>> Open(std::string_view path = {}, std::size_t max_files = 100) {
    return OpenDirectory(folder_.path(), path, max_files, {});
  }
  test::Workspace folder_;
};

TEST_F(DirectoryTrees, ListsInByteOrderWithoutGitsAndOurOwnFolders) {
  folder_.Write({{"a/x", "1"}, {"a.b", "22"}, {"a0", ""}, {".git/HEAD", ""}, {"a/.weft/db", ""}});
  const auto tree = Must(Open());
  EXPECT_THAT(FileNames(Must(tree->List({}, {}))), ElementsAre("a.b", "a/x", "a0"));
  EXPECT_EQ(ContentsOf(*tree), (Contents{{"a/x", "1"}, {"a.b", "22"}, {"a0", ""}}));
}

TEST_F(DirectoryTrees, AFilterKeepsOutAllThatIsBelowAFolder) {
  folder_.Write({{"a/b/x", ""}, {"a/y", ""}, {"c/b/x", ""}, {"c/y", ""}, {"top", ""}});
  const auto files = Must(Open())->List([](auto folder) { return folder == "a" || folder == "c/b"; }, {});
  EXPECT_THAT(FileNames(Must(files)), ElementsAre("a/y", "top"));
}

TEST_F(DirectoryTrees, TheRevisionChangesExactlyWhenAFileDoes) {
  folder_.Write({{"a", "1"}, {"b", "1"}});
  const auto first = Must(Open());
  folder_.Write({{".git/index", "x"}});
  EXPECT_TRUE(Must(Must(Open())->Since(first->revision(), {})).value().added.empty());

  // In place, at once, with the same size and the old modification time.
  const auto modified = fs::last_write_time(folder_ / "a");
  Must(WriteFile(folder_ / "a", "2"));
  fs::last_write_time(folder_ / "a", modified);
  const auto second = Must(Open());
  EXPECT_FALSE(Must(second->Since(first->revision(), {})));
  EXPECT_NE(Must(first->List({}, {}))[0], Must(second->List({}, {}))[0]);
  EXPECT_EQ(Must(first->List({}, {}))[1], Must(second->List({}, {}))[1]);
}

TEST_F(DirectoryTrees, AWriteRightAfterAListingIsNeverMissed) {
  Revision last;
  for (char c = '0'; c <= '9'; ++c) {
    Must(WriteFile(folder_ / "a", std::string(1, c)));
    const Revision revision = Must(Open())->revision();
    EXPECT_NE(revision, std::exchange(last, revision));
  }
}

TEST_F(DirectoryTrees, NeverFollowsALinkOrOpensAPipe) {
  const test::Workspace outside;
  outside.Write({{"a", "private"}});
  fs::create_symlink(outside.path(), folder_ / "link");
  ASSERT_EQ(mkfifo((folder_ / "pipe").c_str(), 0600), 0);
  const auto files = Must(Must(Open())->List({}, {}));
  ASSERT_THAT(FileNames(files), ElementsAre("link"));
  EXPECT_EQ(files[0].kind, File::Kind::kLink);
  EXPECT_EQ(Failure(Open("link")), "PathNotFound: \"link\" is not a folder; links are not followed");
}

TEST_F(DirectoryTrees, WhatWasSwappedSinceTheListingIsNotRead) {
  const test::Workspace outside;
  outside.Write({{"a", "private"}});
  folder_.Write({{"file", ""}, {"folder/a", ""}, {"gone", ""}, {"pipe", ""}});
  const auto tree = Must(Open());
  for (const char* name : {"file", "folder", "gone", "pipe"}) fs::remove_all(folder_ / name);
  fs::create_symlink(outside / "a", folder_ / "file");
  fs::create_symlink(outside.path(), folder_ / "folder");
  ASSERT_EQ(mkfifo((folder_ / "pipe").c_str(), 0600), 0);
  const auto reader = Must(tree->NewReader());
  for (const File& file : Must(tree->List({}, {})))
    EXPECT_THAT(Failure(reader->Read(file)), StartsWith("IOError")) << file.name;
}

TEST_F(DirectoryTrees, AMissingFolderIsNotAnEmptySource) {
  EXPECT_EQ(Failure(Open("nodes")), "PathNotFound: there is no folder \"nodes\"");
  EXPECT_THAT(Failure(OpenDirectory(folder_ / "gone", "", 1, {})), StartsWith("PathNotFound"));
}

TEST_F(DirectoryTrees, AnUnreadableFolderFailsTheListing) {
  folder_.Write({{"closed/a", ""}});
  fs::permissions(folder_.path(), fs::perms(0755));
  fs::permissions(folder_ / "closed", fs::perms::none);
  // Root reads anything, so for one call this thread uses files as nobody.
  constexpr uid_t kNobody = 65534;
  setfsuid(geteuid() == 0 ? kNobody : geteuid());
  const auto tree = Open();
  setfsuid(geteuid());
  fs::permissions(folder_ / "closed", fs::perms::owner_all);
  EXPECT_EQ(Failure(tree), "ListingFailed: cannot list \"./closed/\": Permission denied");
}

TEST_F(DirectoryTrees, RefusesWhatIsPastALimit) {
  folder_.Write({{"a", ""}, {"huge", ""}});
  fs::resize_file(folder_ / "huge", std::uintmax_t{1} << 36);
  EXPECT_THAT(Failure(Open("", 1)), StartsWith("TooManyFiles"));
  const auto tree = Must(Open("", 2));
  EXPECT_THAT(Failure(Must(tree->NewReader())->Read(Must(tree->List({}, {}))[1])),
              StartsWith("LimitExceeded"));
}

}  // namespace weft::source::directory_tree_test
