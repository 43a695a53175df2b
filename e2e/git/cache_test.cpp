#include "e2e/git/fixture.h"

namespace weft::test::cache_test {

using Cache = GitFixture;

TEST_F(Cache, APassWithNothingNewDownloadsNothing) {
  HttpGitServer server;
  const auto url = server.Serve(repo_.path());
  ASSERT_EQ(Verdict(Sync(url)), "Imported");
  ASSERT_EQ(server.packs_sent(), 1);
  EXPECT_EQ(Verdict(Sync(url)), "Unchanged");
  EXPECT_EQ(server.packs_sent(), 1);
}

TEST_F(Cache, IsSharedOnlyBySourcesWithTheSameUrlAndCredentials) {
  HttpGitServer server({.username = "editor", .password = kPassword});
  const auto url = server.Serve(repo_.path());
  const Credentials login{{"username", "editor"}, {"password", kPassword}};
  Declare("one", url, login);
  Declare("two", url, login);
  Start();
  ASSERT_TRUE(Eventually([&] { return Shows("one/Page", "one") && Shows("two/Page", "one"); }));
  EXPECT_EQ(server.packs_sent(), 1);

  Declare("stranger", url, {}, {{"ref", {{"commit", repo_.Git({"rev-parse", "HEAD"})}}}});
  EXPECT_TRUE(Becomes("stranger", "AuthenticationFailed"));
  EXPECT_FALSE(Shows("stranger/Page", "one"));
}

TEST_F(Cache, GoesWithItsLastSource) {
  HttpGitServer server;
  Declare("docs", server.Serve(repo_.path()), {}, {{"interval", "1h"}});
  Start();
  ASSERT_TRUE(Eventually([&] { return Shows("docs/Page", "one"); }));
  ASSERT_EQ(CachedPacks().size(), 1U);
  manifests_.Write({{"docs.yaml", std::nullopt}});
  EXPECT_TRUE(Eventually([&] { return CachedPacks().empty(); }));
}

TEST_F(Cache, RewrittenHistoryCostsOnlyItsDifference) {
  HttpGitServer server;
  const auto url = server.Serve(repo_.path());
  repo_.Commit({{"Mistake.md", "oops"}});
  ASSERT_EQ(Verdict(Sync(url)), "Imported");

  repo_.Git({"checkout", "--quiet", "--orphan", "clean"});
  const auto head = repo_.Commit({{"Mistake.md", std::nullopt}, {"New.md", "two"}});
  repo_.Git({"branch", "-M", "main"});
  repo_.Git({"reflog", "expire", "--expire=now", "--all"});
  repo_.Git({"gc", "--quiet", "--prune=now"});
  const Json report = Sync(url);
  EXPECT_EQ(report["baseline"], head);
  EXPECT_EQ(report["created"], 1);
  EXPECT_EQ(report["pruned"], 1);
  EXPECT_EQ(report["stages"], Json::array({1}));
}

TEST_F(Cache, AServerThatRefusesAHashGetsAFullFetchOnce) {
  const auto wanted = repo_.Commit({{"Page.md", "wanted"}});
  repo_.Commit({{"Page.md", "later"}});
  HttpGitServer server({.old_protocol = true});
  const auto url = server.Serve(repo_.path());
  const GitRepo plain;
  ASSERT_THROW(plain.Git({"-c", "http.proxy=", "fetch", url, wanted}), std::runtime_error);

  // The second finds a cache that is shallow already.
  for (const char* cache : {"fresh", "shallow"}) {
    if (cache == std::string("shallow")) Sync(url, {}, {"--cache-dir", state_ / cache});
    EXPECT_EQ(Verdict(Sync(url, {}, {"--ref", wanted, "--cache-dir", state_ / cache})), "Imported") << cache;
    EXPECT_TRUE(Shows("Docs/Page", "wanted"));
  }
  EXPECT_EQ(Verdict(Sync(url, {}, {"--ref", std::string(40, '1')})), "RefNotFound");
  server.Stop();
  EXPECT_EQ(Verdict(Sync(url, {}, {"--ref", wanted, "--cache-dir", state_ / "fresh"})), "Unchanged");
}

TEST_F(Cache, DamageThatOnlyAReadFindsIsRepairedByTheOperator) {
  HttpGitServer server;
  const auto url = server.Serve(repo_.path());
  ASSERT_EQ(Verdict(Sync(url)), "Imported");
  // The page is the last object before the pack's checksum.
  const auto file = CachedPacks().at(0);
  std::string pack = Must(ReadFile(file));
  pack[pack.size() - 22] ^= 1;
  std::filesystem::remove(file);
  Must(WriteFile(file, pack));

  Declare("other", url);
  Start();
  EXPECT_TRUE(Eventually([&] { return Shows("other/Page", "one"); }));
  EXPECT_THAT(weft_->Log(), testing::HasSubstr("rebuilt a damaged git cache"));
}

TEST_F(Cache, MayBeDeletedAtAnyTime) {
  HttpGitServer server;
  repo_.Commit({{"Old.md", "old"}});
  Declare("docs", server.Serve(repo_.path()));
  Start();
  ASSERT_TRUE(Eventually([&] { return Shows("docs/Old", "old"); }));
  std::filesystem::rename(store() + "-git", state_ / "discarded");
  repo_.Commit({{"Page.md", "two"}, {"Old.md", std::nullopt}});
  ASSERT_TRUE(Eventually([&] { return Shows("docs/Page", "two"); }));
  EXPECT_FALSE(Shows("docs/Old", "old"));
}

}  // namespace weft::test::cache_test
