#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "base/base64.h"
#include "e2e/git/fixture.h"

namespace weft::test::outage_test {

class Outage : public GitFixture {
 protected:
  void DeclareHung(const SilentServer& silent, int count) {
    for (int i = 0; i < count; ++i) {
      const std::string name = fmt::format("hung{}", i);
      Declare(name, silent.Url("http", name), {}, {{"timeout", "1h"}});
    }
  }
};

const Credentials kLogin{{"username", "editor"}, {"password", kPassword}};

TEST_F(Outage, AWrongPasswordOrAVanishedServerDeletesAndLeaksNothing) {
  HttpGitServer server({.username = "editor", .password = kPassword});
  const auto url = server.Serve(repo_.path());
  Declare("docs", url, kLogin);
  Declare("local", repo_.url());
  Start();
  ASSERT_TRUE(Eventually([&] { return Shows("docs/Page", "one"); }));

  Declare("docs", url, {{"username", "editor"}, {"password", "hunter2-wrong"}});
  ASSERT_TRUE(Becomes("docs", "AuthenticationFailed"));
  server.Stop();
  Declare("docs", url, kLogin);
  ASSERT_TRUE(Becomes("docs", "Unreachable"));
  repo_.Commit({{"Page.md", "two"}});
  EXPECT_TRUE(Eventually([&] { return Shows("local/Page", "two"); }));
  EXPECT_TRUE(Shows("docs/Page", "one"));
  EXPECT_TRUE(Eventually([&] { return Descendants().empty(); }));

  server.Start();
  EXPECT_TRUE(Eventually([&] { return Shows("docs/Page", "two"); }));
  ExpectNoLeak(std::string(kTelltale));
  ExpectNoLeak(EncodeBase64("editor:" + kPassword));
}

TEST_F(Outage, TheSameFaultGivesTheSameMessage) {
  HttpGitServer server({.tls = true});
  const auto url = server.Serve(repo_.path());
  const Credentials junk{{"ca.crt", "not a certificate"}};
  EXPECT_EQ(Sync(url, junk)["error"], Sync(url, junk)["error"]);
  server.Stop();
  EXPECT_THAT(DumpJson(Sync(url)["error"]), testing::Not(testing::HasSubstr(" ms")));
}

TEST_F(Outage, ASilentServerTimesOutAndLeavesNoProcess) {
  HttpGitServer server;
  ASSERT_EQ(Verdict(Sync(server.Serve(repo_.path()))), "Imported");
  for (const char* scheme : {"http", "https", "ssh", "git"}) {
    SilentServer silent;
    // On a loaded machine the timeout can come before the connection.
    for (int timeout = 300; silent.connections() == 0; timeout *= 2) {
      ASSERT_EQ(Verdict(Sync(silent.Url(scheme), {}, {"--timeout", fmt::format("{}ms", timeout)})), "Timeout")
          << scheme;
    }
    EXPECT_TRUE(Eventually([&] { return silent.open_connections() == 0; })) << scheme;
  }
  EXPECT_TRUE(Shows("Docs/Page", "one"));
}

TEST_F(Outage, ManyHungFetchesDelayNoOtherSourceAndEndWithTheirSources) {
  constexpr int kHung = 30;
  SilentServer silent;
  DeclareHung(silent, kHung);
  Start();
  ASSERT_TRUE(Eventually([&] { return silent.open_connections() == kHung; }));

  HttpGitServer server;
  Declare("docs", server.Serve(repo_.path()));
  ASSERT_TRUE(Eventually([&] { return Shows("docs/Page", "one"); }));
  repo_.Commit({{"Page.md", "two"}});
  ASSERT_TRUE(Eventually([&] { return Shows("docs/Page", "two"); }));
  EXPECT_EQ(silent.open_connections(), kHung);

  for (int i = 0; i < kHung; ++i) manifests_.Write({{fmt::format("hung{}.yaml", i), std::nullopt}});
  EXPECT_TRUE(Eventually([&] { return silent.open_connections() == 0; }));
}

TEST_F(Outage, ASourceDoesNotQueueBehindAllThoseOfAServerThatHangs) {
  constexpr int kHung = 120;
  SilentServer silent;
  DeclareHung(silent, kHung);
  HttpGitServer server;
  Declare("last", server.Serve(repo_.path()));
  Start();
  ASSERT_TRUE(Eventually([&] { return server.requests() > 0; }));
  EXPECT_LT(silent.connections(), kHung * 3 / 4);
}

TEST_F(Outage, NoChildShowsACredentialOrOutlivesTheOperator) {
  SilentServer silent;
  const Json patient{{"timeout", "1h"}};
  Declare("password", silent.Url(), kLogin, patient);
  Declare("token", silent.Url(), {{"bearerToken", "hunter2"}}, patient);
  Declare("url", silent.Url().insert(std::size("http://") - 1, "editor:hunter2@"), {}, patient);
  Declare("key", silent.Url("ssh"), {{"identity", "hunter2"}, {"password", "hunter2"}}, patient);
  for (const int signal : {SIGTERM, SIGKILL}) {
    Start();
    ASSERT_TRUE(Eventually([&] { return silent.open_connections() == 4; }));
    const auto children = Descendants();
    ASSERT_TRUE(std::ranges::any_of(children,
                                    [&](const auto& child) { return child.second.contains(silent.Url()); }));
    for (const auto& [pid, arguments] : children) EXPECT_FALSE(arguments.contains(kTelltale)) << arguments;
    ExpectNoLeak(std::string(kTelltale));

    EXPECT_EQ(weft_->Stop(signal), signal == SIGTERM ? 0 : 128 + SIGKILL);
    const auto ended = [](const auto& child) {
      return ReadFile(fmt::format("/proc/{}/cmdline", child.first)) != child.second;
    };
    EXPECT_TRUE(
        Eventually([&] { return std::ranges::all_of(children, ended) && silent.open_connections() == 0; }));
  }
}

}  // namespace weft::test::outage_test
