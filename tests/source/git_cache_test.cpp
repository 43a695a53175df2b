#include "source/git_cache.h"

#include <fmt/format.h>

#include <cstdlib>
#include <thread>

#include "tests/source/git_support.h"
#include "tests/support/process.h"
#include "tests/support/workspace.h"

namespace weft::source::git_cache_test {

namespace fs = std::filesystem;
using test::Failure;
using test::Must;
using testing::StartsWith;
using enum resource::GitRef::Kind;

// A repository behind `git daemon`, and a cache for it.
class GitCache : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(test::Eventually([&] { return daemon_.Log().contains("Ready to rumble"); })) << daemon_.Log();
  }

  Location At(resource::GitRef ref = {}, std::string name = "nodes") const {
    return LocationOf(fmt::format("git://127.0.0.1:{}/.git", port_), std::move(ref), std::move(name));
  }
  std::unique_ptr<Tree> Fetch(const Location& location) { return Must(repositories_.Fetch(location, {})); }
  bool AtHand(const Revision& revision) { return Must(repositories_.Reopen(At(), revision, {})) != nullptr; }

  [[nodiscard]] std::vector<fs::path> Find(std::string_view ending) const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(cache_.path())) {
      if (entry.path().native().ends_with(ending)) found.push_back(entry.path());
    }
    return found;
  }
  [[nodiscard]] std::size_t Generations() const { return Find("/HEAD").size(); }
  [[nodiscard]] fs::path Generation() const { return Find("/HEAD").at(0).parent_path(); }
  static void Overwrite(const fs::path& file, std::string_view bytes) {
    fs::remove(file);
    Must(WriteFile(file, bytes));
  }
  // Stands for the packs of many fetches.
  void Bloat() const {
    for (int i = 0; i < 32; ++i) Must(WriteFile(Generation() / fmt::format("objects/pack/{}.pack", i), ""));
  }

  test::GitRepo repo_;
  int port_ = test::FreePort();
  test::Process daemon_{
      {.arguments = {"git", "daemon", "--verbose", "--export-all", "--listen=127.0.0.1",
                     fmt::format("--port={}", port_), "--base-path=" + repo_.path().string()}}};
  test::Workspace cache_;
  Repositories repositories_{{.cache = cache_.path()}};
};

TEST_F(GitCache, FetchesOnlyTheWantedRefWithoutHistory) {
  const auto old = repo_.Commit({{"a", "1"}});
  const auto tagged = repo_.Commit({{"a", "2"}});
  repo_.Git({"tag", "--annotate", "--message=Release", "same"});
  const auto branched = repo_.Commit({{"a", "3"}});
  repo_.Git({"branch", "same"});
  const auto head = repo_.Commit({{"a", "4"}});
  EXPECT_EQ(Fetch(At())->revision(), head);
  EXPECT_TRUE(AtHand(head));
  EXPECT_FALSE(AtHand(branched));
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(Fetch(At({kBranch, "same"}))->revision(), branched);
    EXPECT_EQ(Fetch(At({kTag, "same"}))->revision(), tagged);
    EXPECT_EQ(Fetch(At({kRevision, "same"}))->revision(), tagged);
  }
  EXPECT_FALSE(AtHand(old));
  EXPECT_EQ(ContentsOf(*Fetch(At({kCommit, old}))), (Contents{{"a", "1"}}));
}

TEST_F(GitCache, ARefThatIsGoneFailsAlthoughItIsCached) {
  repo_.Commit({{"a", "1"}});
  repo_.Git({"branch", "topic"});
  Fetch(At({kBranch, "topic"}));
  repo_.Git({"branch", "--move", "topic", "other/refs/heads/topic"});
  EXPECT_THAT(Failure(repositories_.Fetch(At({kBranch, "topic"}), {})), StartsWith("RefNotFound"));
  EXPECT_THAT(Failure(repositories_.Fetch(At({kCommit, std::string(40, '1')}), {})),
              StartsWith("RefNotFound"));
}

TEST_F(GitCache, ShrinksToThePinsWithoutDisturbingAReader) {
  const auto pinned = repo_.Commit({{"a", "1"}});
  Fetch(At());
  repositories_.Pin(At(), pinned);
  const auto dropped = repo_.Commit({{"a", "2"}});
  auto being_read = Fetch(At());
  Bloat();
  repo_.Commit({{"a", "3"}});
  const auto head = Fetch(At());

  EXPECT_FALSE(AtHand(dropped));
  EXPECT_EQ(Must(head->Since(pinned, {})).value().added.size(), 1U);
  EXPECT_EQ(ContentsOf(*being_read), (Contents{{"a", "2"}}));
  EXPECT_EQ(Generations(), 2U);
  being_read.reset();
  Fetch(At());
  EXPECT_EQ(Find(".pack").size(), 1U);
  repo_.Commit({{"a", "4"}});
  EXPECT_EQ(ContentsOf(*Fetch(At())), (Contents{{"a", "4"}}));
}

TEST_F(GitCache, RepairsEveryKindOfDamageInOneFetch) {
  const std::map<std::string, std::function<void()>> damages{
      {"no pack", [&] { fs::remove(Find(".pack").at(0)); }},
      {"bad index", [&] { Overwrite(Find(".idx").at(0), "junk"); }},
      {"bad HEAD", [&] { Overwrite(Generation() / "HEAD", "junk"); }},
      {"bad config", [&] { Overwrite(Generation() / "config", "[junk"); }},
      {"bad shallow", [&] { Overwrite(Generation() / "shallow", "junk\n"); }},
      {"bad ref", [&] { Overwrite(fs::directory_iterator(Generation() / "refs/tips")->path(), ""); }},
      {"stale lock", [&] { Overwrite(Generation() / "shallow.lock", ""); }},
      {"no generation", [&] { fs::remove_all(Generation()); }},
      {"no cache", [&] { fs::remove_all(cache_.path()); }},
  };
  repo_.Commit({{"kept", "1"}});
  for (const auto& [name, damage] : damages) {
    SCOPED_TRACE(name);
    fs::remove_all(cache_.path());
    Fetch(At());
    damage();
    repo_.Commit({{"a", name}});
    EXPECT_EQ(ContentsOf(*Fetch(At())), (Contents{{"a", name}, {"kept", "1"}}));
    EXPECT_EQ(Generations(), 1U);
  }
}

TEST_F(GitCache, DistrustRebuildsOnlyADamagedCache) {
  repo_.Commit({{"a", "some text that is packed last"}});
  Fetch(At());
  const auto sound = Generation();
  repositories_.Distrust(At());
  Fetch(At());
  EXPECT_EQ(Generation(), sound);

  std::string pack = Must(ReadFile(Find(".pack").at(0)));
  pack[pack.size() - 30] ^= 1;
  Overwrite(Find(".pack").at(0), pack);
  ASSERT_THROW(ContentsOf(*Fetch(At())), std::runtime_error);
  repositories_.Distrust(At());
  EXPECT_EQ(ContentsOf(*Fetch(At())).size(), 1U);
  EXPECT_EQ(Generations(), 1U);
}

TEST_F(GitCache, IsSharedOnlyWithTheSameCredentialsAndGoesWithItsLastSource) {
  const auto head = repo_.Commit({{"a", "1"}});
  for (const char* name : {"one", "two"}) repositories_.Pin(At({}, name), Fetch(At({}, name))->revision());
  EXPECT_EQ(Generations(), 1U);

  Location other = At({}, "other");
  other.credentials = {{"password", "first"}};
  EXPECT_EQ(Must(repositories_.Reopen(other, head, {})), nullptr);
  Fetch(other);
  other.credentials = {{"password", "rotated"}};
  Fetch(other);
  EXPECT_EQ(Generations(), 2U);

  repositories_.Release(other.source);
  repositories_.Release({"default", "one"});
  EXPECT_TRUE(AtHand(head));
  repositories_.Release({"default", "two"});
  EXPECT_EQ(Generations(), 0U);
}

TEST_F(GitCache, InAClusterGitGetsNoneOfOurOwnSettingsOrKeys) {
  repo_.Commit({{"a", "1"}});
  // Only a setting of ours leads from this URL to the repository.
  const Location alias = LocationOf(At().spec.url + "-alias");
  const test::Workspace home;
  home.Write({{"git/config", fmt::format("[url \"{}\"]\ninsteadOf = {}\n", At().spec.url, alias.spec.url)}});
  Repositories confined({.cache = cache_.path(), .allowed_local = std::vector<fs::path>()});
  setenv("GIT_CONFIG_GLOBAL", (home / "git/config").c_str(), 1);
  EXPECT_EQ(Failure(repositories_.Fetch(alias, {})), "ok");
  EXPECT_THAT(Failure(confined.Fetch(alias, {})), StartsWith("RepositoryNotFound"));
  unsetenv("GIT_CONFIG_GLOBAL");

  EXPECT_EQ(Failure(confined.Fetch(At(), {})), "ok");
  EXPECT_THAT(Failure(confined.Fetch(LocationOf(fmt::format("ssh://127.0.0.1:{}/a", port_)), {})),
              StartsWith("InvalidCredentials"));
}

TEST_F(GitCache, ThreadsAndProcessesShareItSafely) {
  const auto head = repo_.Commit({{"a", "1"}});
  Repositories another_process({.cache = cache_.path()});
  std::vector<std::jthread> threads;
  for (int i = 0; i < 16; ++i) {
    threads.emplace_back([&, i] {
      const auto tree = (i % 2 == 0 ? repositories_ : another_process).Fetch(At({}, std::to_string(i)), {});
      EXPECT_EQ(tree ? (*tree)->revision() : Failure(tree), head);
    });
  }
  threads.clear();
  EXPECT_EQ(Find(".pack").size(), 1U);
}

TEST_F(GitCache, WaitingForAnotherProcessEndsWithTheTimeoutOrAStop) {
  repo_.Commit({{"a", "1"}});
  Fetch(At());
  const auto held = LockedCache::TryLock(Generation().parent_path());
  Location impatient = At();
  impatient.spec.timeout = std::chrono::milliseconds(1);
  EXPECT_THAT(Failure(repositories_.Fetch(impatient, {})), StartsWith("Timeout"));
  std::jthread([&](std::stop_token stop) {
    EXPECT_THAT(Failure(repositories_.Fetch(At(), stop)), StartsWith("Cancelled"));
  });
}

TEST_F(GitCache, TrimmingDropsWhatIsForgottenOrIdleAndOverTheBound) {
  const auto head = repo_.Commit({{"a", "1"}});
  cache_.Write({{"not-ours/a", ""}});
  const auto kept_after = [&](std::chrono::hours idle, std::uintmax_t bound) {
    for (const auto& entry : fs::directory_iterator(cache_.path())) {
      fs::last_write_time(entry, fs::file_time_type::clock::now() - idle);
    }
    fs::remove(cache_ / "trimmed");
    TrimCache(cache_.path(), bound);
    return AtHand(head);
  };
  using std::chrono::hours;
  auto being_read = Fetch(At());
  EXPECT_TRUE(kept_after(hours(200), 0));
  being_read.reset();
  EXPECT_TRUE(kept_after(hours(0), 0));
  EXPECT_TRUE(kept_after(hours(2), 1 << 20));
  EXPECT_FALSE(kept_after(hours(2), 0));
  Fetch(At());
  EXPECT_FALSE(kept_after(hours(200), 1 << 20));
  EXPECT_TRUE(fs::exists(cache_ / "not-ours/a"));
}

}  // namespace weft::source::git_cache_test
