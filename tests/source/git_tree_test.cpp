#include <fmt/format.h>
#include <rapidcheck.h>

#include <algorithm>
#include <random>
#include <thread>

#include "tests/source/git_support.h"
#include "tests/support/git_objects.h"
#include "tests/support/workspace.h"

namespace weft::source::git_tree_test {

using test::Failure;
using test::Must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using enum resource::GitRef::Kind;

class GitTrees : public testing::Test {
 protected:
  Result<std::unique_ptr<Tree>> Open(resource::GitRef ref = {}, std::string path = {},
                                     std::size_t max_files = 1000) {
    Location location = LocationOf(repo_.url(), std::move(ref));
    location.spec.path = std::move(path);
    return Repositories({.max_files = max_files}).Fetch(location, {});
  }
  std::string ListingFailure() { return Failure(Must(Open())->List({}, {})); }
  std::string Blob(const std::string& bytes = "text") { return test::WriteObject(repo_, "blob", bytes); }
  void Lose(const std::string& revision) {
    const std::string hash = repo_.Git({"rev-parse", revision});
    ASSERT_TRUE(
        std::filesystem::remove(repo_ / (".git/objects/" + hash.substr(0, 2) + "/" + hash.substr(2))));
  }

  test::GitRepo repo_;
};

TEST_F(GitTrees, ListsTheCommitInByteOrderAndNotTheWorkTree) {
  const auto commit = repo_.Commit({{"a/x", "1"}, {"a.b", "2"}, {"a0", "3"}, {"B", ""}, {"é", "5"}});
  repo_.Write({{"a0", "edited"}, {"new", "6"}});
  const auto tree = Must(Open());
  EXPECT_EQ(tree->revision(), commit);
  EXPECT_THAT(FileNames(Must(tree->List({}, {}))), ElementsAre("B", "a.b", "a/x", "a0", "é"));
  EXPECT_EQ(ContentsOf(*tree), (Contents{{"a/x", "1"}, {"a.b", "2"}, {"a0", "3"}, {"B", ""}, {"é", "5"}}));
}

TEST_F(GitTrees, ResolvesEveryKindOfRef) {
  const auto first = repo_.Commit({{"a", "1"}});
  repo_.Git({"tag", "--annotate", "--message=Release", "same"});
  const auto second = repo_.Commit({{"a", "2"}});
  repo_.Git({"branch", "same"});
  const auto third = repo_.Commit({{"a", "3"}});
  repo_.Git({"gc", "--quiet"});
  EXPECT_EQ(Must(Open())->revision(), third);
  EXPECT_EQ(Must(Open({kBranch, "same"}))->revision(), second);
  EXPECT_EQ(Must(Open({kTag, "same"}))->revision(), first);
  EXPECT_EQ(Must(Open({kCommit, second}))->revision(), second);
  EXPECT_EQ(Must(Open({kRevision, "main~2"}))->revision(), first);
  EXPECT_EQ(Must(Open({kRevision, second.substr(0, 10)}))->revision(), second);
  EXPECT_EQ(Failure(Open({kBranch, "gone"})), "RefNotFound: the repository has no \"refs/heads/gone\"");
  EXPECT_THAT(Failure(Open({kCommit, std::string(40, '1')})), StartsWith("RefNotFound"));
  EXPECT_THAT(Failure(Open({kRevision, "main:a"})), HasSubstr("is not a commit"));
}

TEST_F(GitTrees, ARepositoryWithoutCommitsIsNotAnEmptySource) {
  EXPECT_THAT(Failure(Open()), StartsWith("RefNotFound"));
}

TEST_F(GitTrees, ReadsSparseAndLinkedWorkTrees) {
  repo_.Commit({{"a/x", "1"}, {"b/y", "2"}});
  const test::Workspace other;
  repo_.Git({"worktree", "add", "--quiet", other / "linked"});
  repo_.Git({"sparse-checkout", "set", "a"});
  repo_.Git({"config", "core.repositoryformatversion", "1"});
  for (const std::string& path : {repo_.path().string(), other / "linked"}) {
    EXPECT_EQ(ContentsOf(*Must(Repositories({}).Fetch(LocationOf(path), {}))).size(), 2U) << path;
  }
}

TEST_F(GitTrees, PathSelectsAFolderAndNeverFollowsALink) {
  std::filesystem::create_symlink("nodes", repo_ / "link");
  repo_.Commit({{"nodes/deep/a", "1"}, {"other", "2"}});
  EXPECT_EQ(ContentsOf(*Must(Open({}, "nodes/deep"))), (Contents{{"a", "1"}}));
  for (const char* path : {"Nodes", "other", "link/deep"})
    EXPECT_THAT(Failure(Open({}, path)), StartsWith("PathNotFound"));
}

TEST_F(GitTrees, TellsLinksAndSubmodulesFromFiles) {
  test::CommitTree(repo_, test::WriteTree(repo_, {{"100755", "a", Blob()},
                                                  {"120000", "b", Blob()},
                                                  {"160000", "c", std::string(40, '1')}}));
  const auto files = Must(Must(Open())->List({}, {}));
  ASSERT_EQ(files.size(), 3U);
  EXPECT_EQ(files[0].kind, File::Kind::kRegular);
  EXPECT_EQ(files[1].kind, File::Kind::kLink);
  EXPECT_EQ(files[2].kind, File::Kind::kSubmodule);
}

TEST_F(GitTrees, ReadsNeitherEqualNorFilteredFolders) {
  const auto baseline = repo_.Commit({{"same/a", "1"}, {"changed/b", "2"}});
  repo_.Commit({{"changed/b", "3"}, {"top", "4"}});
  Lose("main:same");
  const auto tree = Must(Open());
  ASSERT_THAT(Failure(tree->List({}, {})), StartsWith("ReadFailed"));

  const auto difference = Must(tree->Since(baseline, {})).value();
  EXPECT_THAT(FileNames(difference.added), ElementsAre("changed/b", "top"));
  ASSERT_THAT(FileNames(difference.removed), ElementsAre("changed/b"));
  EXPECT_EQ(Must(Must(tree->NewReader())->Read(difference.removed[0])), "2");
  EXPECT_THAT(FileNames(Must(tree->List([](auto folder) { return folder == "changed"; }, {}))),
              ElementsAre("changed/b", "top"));
}

TEST_F(GitTrees, ABaselineThatIsNotAtHandGivesNoDifference) {
  const auto without_path = repo_.Commit({{"a", "1"}});
  const auto damaged = repo_.Commit({{"nodes/x/a", "1"}});
  repo_.Commit({{"nodes/x/a", "2"}});
  Lose("main~1:nodes/x");
  const auto tree = Must(Open({}, "nodes"));
  for (const auto& baseline : {without_path, damaged, std::string(40, '1'), std::string("junk")}) {
    EXPECT_FALSE(Must(tree->Since(baseline, {}))) << baseline;
  }
}

TEST_F(GitTrees, TheDifferenceIsThatOfTheTwoListings) {
  // Names that sort around the slash, each a file in one commit and a folder in another.
  const std::vector<std::string> names{"a", "a-", "a.b", "a0"};
  std::mt19937 random(1);
  std::vector<test::RawEntry> parts{{"100644", "", Blob("1")},
                                    {"100755", "", Blob("1")},
                                    {"120000", "", Blob("1")},
                                    {"100644", "", Blob("2")}};
  std::vector<std::unique_ptr<Tree>> trees;
  for (int i = 0; i < 14; ++i) {
    std::vector<test::RawEntry> entries;
    for (const auto& name : names) {
      if (random() % 4 == 0) continue;
      entries.push_back(parts[random() % parts.size()]);
      entries.back().name = name;
    }
    parts.push_back({"40000", "", test::WriteTree(repo_, entries)});
    test::CommitTree(repo_, parts.back().hash);
    trees.push_back(Must(Open()));
  }
  const auto only_in = [](Tree& one, Tree& other) {
    auto files = Must(one.List({}, {}));
    RC_ASSERT(std::ranges::is_sorted(files, {}, &File::name));
    const auto others = Must(other.List({}, {}));
    std::erase_if(files, [&](const File& file) { return std::ranges::count(others, file) > 0; });
    return files;
  };
  EXPECT_TRUE(rc::check([&] {
    const auto any = rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, trees.size()));
    Tree& before = *trees[*any];
    Tree& after = *trees[*any];
    const auto difference = Must(after.Since(before.revision(), {})).value();
    RC_ASSERT(difference.added == only_in(after, before));
    RC_ASSERT(difference.removed == only_in(before, after));
  }));
}

TEST_F(GitTrees, AFileOverTheLimitIsRefusedLooseOrPacked) {
  repo_.Commit({{"exact", std::string(kMaxFileBytes, 'a')},
                {"huge", std::string(kMaxFileBytes * 5 / 4, 'a')},
                {"over", std::string(kMaxFileBytes + 1, 'a')}});
  for (const bool packed : {false, true}) {
    // Packed, the smaller two are stored as changes to the largest.
    if (packed) repo_.Git({"repack", "-adq"});
    const auto tree = Must(Open());
    const auto files = Must(tree->List({}, {}));
    const auto reader = Must(tree->NewReader());
    EXPECT_EQ(Failure(reader->Read(files[1])), "LimitExceeded: larger than the limit of 16777216 bytes");
    EXPECT_THAT(Failure(reader->Read(files[2])), StartsWith("LimitExceeded"));
    EXPECT_EQ(Must(reader->Read(files[0])).size(), kMaxFileBytes);
  }
}

TEST_F(GitTrees, MaxFilesIsExact) {
  repo_.Commit({{"a", ""}, {"b/c", ""}, {"b/d", ""}});
  EXPECT_EQ(Failure(Must(Open({}, "", 3))->List({}, {})), "ok");
  EXPECT_EQ(Failure(Must(Open({}, "", 2))->List({}, {})),
            "TooManyFiles: the source has more than 2 files (--max-files)");
}

TEST_F(GitTrees, RefusesATreeThatExpandsWithoutEnd) {
  const auto baseline = repo_.Commit({{"a", "1"}});
  test::CommitTree(repo_, test::WriteFanOut(repo_, test::WriteTree(repo_, {{"100644", "a", Blob()}}), 12));
  EXPECT_THAT(ListingFailure(), HasSubstr("more than 1000 files"));
  EXPECT_FALSE(Must(Must(Open())->Since(baseline, {})));
  test::CommitTree(repo_, test::WriteFanOut(repo_, test::WriteTree(repo_, {}), 12));
  EXPECT_THAT(ListingFailure(), HasSubstr("more than 100000 folders"));
  test::CommitTree(
      repo_,
      test::WriteFanOut(repo_, test::WriteTree(repo_, {{"100644", std::string(1 << 20, 'n'), Blob()}}), 2));
  EXPECT_THAT(ListingFailure(), HasSubstr("file names take more than"));
}

TEST_F(GitTrees, RefusesFoldersPastTheDepthLimit) {
  test::CommitDeepFile(repo_, 512);
  EXPECT_EQ(ListingFailure(), "ok");
  test::CommitDeepFile(repo_, 513);
  EXPECT_EQ(ListingFailure(), "LimitExceeded: the source has folders more than 512 deep");
}

TEST_F(GitTrees, RefusesAMalformedTree) {
  const std::string blob = Blob();
  for (const std::string& folder :
       {test::WriteTree(repo_, {{"100644", "a", blob}, {"100644", "a", blob}}),
        test::WriteTree(repo_, {{"100644", "a/b", blob}}), test::WriteTree(repo_, {{"100644", "", blob}}),
        test::WriteTree(repo_, {{"rw", "a", blob}}), test::WriteTree(repo_, {{"100644", "a", "1234"}}),
        blob}) {
    test::CommitTree(repo_, test::WriteTree(repo_, {{"40000", "folder", folder}}));
    EXPECT_EQ(ListingFailure(), fmt::format("ListingFailed: the git tree {} is malformed", folder));
  }
}

TEST_F(GitTrees, AStopEndsTheListing) {
  repo_.Commit({{"a/b", ""}});
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THAT(Failure(Must(Open())->List({}, stop.get_token())), StartsWith("Cancelled"));
}

TEST_F(GitTrees, ReadersWorkSideBySide) {
  test::Files files;
  for (int i = 0; i < 100; ++i) files[std::to_string(i)] = std::string(500, 'x') + std::to_string(i);
  repo_.Commit(files);
  repo_.Git({"repack", "-adq"});
  const auto tree = Must(Open());
  const auto listing = Must(tree->List({}, {}));
  std::vector<std::jthread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&] {
      const auto reader = Must(tree->NewReader());
      for (const File& file : listing) EXPECT_EQ(Must(reader->Read(file)), files.at(file.name));
    });
  }
}

}  // namespace weft::source::git_tree_test
