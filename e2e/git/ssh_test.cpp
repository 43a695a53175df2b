#include "e2e/git/fixture.h"

namespace weft::test::ssh_test {

class Ssh : public GitFixture {
 protected:
  void SetUp() override {
    if (!SshGitServer::IsInstalled()) GTEST_SKIP() << "needs sshd: install openssh-server";
    url_ = server_.emplace().Url(repo_.path());
    login_ = {{"identity", server_->identity()}, {"known_hosts", server_->known_hosts()}};
  }
  [[nodiscard]] Credentials With(Credentials changes) const {
    changes.insert(login_.begin(), login_.end());
    return changes;
  }

  std::optional<SshGitServer> server_;
  std::string url_;
  Credentials login_;
};

TEST_F(Ssh, OnlyTheRightKeyOpensAPrivateRepository) {
  ASSERT_EQ(Verdict(Sync(url_, login_)), "Imported");
  EXPECT_EQ(Verdict(Sync(url_, With({{"identity", SshGitServer::NewIdentity()}}))), "AuthenticationFailed");
  EXPECT_EQ(Verdict(Sync(url_, With({{"identity", "hunter2"}}))), "InvalidCredentials");
  EXPECT_EQ(Verdict(Sync(url_ + "/missing", login_)), "RepositoryNotFound");
  EXPECT_TRUE(Shows("Docs/Page", "one"));
}

TEST_F(Ssh, AKeyMayHaveAPassphraseOrComeFromWindows) {
  const std::string locked = server_->identity(kPassword);
  EXPECT_EQ(Verdict(Sync(url_, With({{"identity", locked}, {"password", kPassword}}))), "Imported");
  EXPECT_THAT(Verdict(Sync(url_, With({{"identity", locked}, {"password", "hunter2-wrong"}}))),
              testing::AnyOf("AuthenticationFailed", "InvalidCredentials"));

  std::string pasted;
  for (const char c : server_->identity()) pasted += c == '\n' ? "\r\n" : std::string(1, c);
  pasted.resize(pasted.size() - 2);
  EXPECT_EQ(Verdict(Sync(url_, With({{"identity", pasted}}))), "Unchanged");

  std::string utf16 = "\xFF\xFE";
  for (const char c : server_->known_hosts()) utf16 += {c, '\0'};
  EXPECT_THAT(DumpJson(Sync(url_, With({{"known_hosts", utf16}}))),
              testing::HasSubstr("known_hosts is binary or UTF-16"));
}

TEST_F(Ssh, TheHostKeyIsCheckedWhateverTheUserHasSet) {
  environment_["GIT_SSH_COMMAND"] = "ssh -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null";
  EXPECT_EQ(Verdict(Sync(url_, With({{"known_hosts", server_->wrong_known_hosts()}}))), "HostKeyRejected");
  EXPECT_EQ(Verdict(Sync(url_, {{"identity", server_->identity()}})), "HostKeyRejected");
}

TEST_F(Ssh, TheScpFormAndTheUsersOwnSettingsWork) {
  Must(WriteFile(home_ / "key", server_->identity(), 0600));
  const std::string port =
      url_.substr(url_.rfind(':') + 1, url_.find('/', url_.rfind(':')) - url_.rfind(':') - 1);
  home_.Write({{"known_hosts", server_->known_hosts()},
               {"config", "Port " + port + "\nIdentityFile " + home_ / "key" + "\nUserKnownHostsFile " +
                              home_ / "known_hosts" + "\n"}});
  environment_["GIT_SSH_COMMAND"] = "ssh -F " + home_ / "config";
  EXPECT_EQ(Verdict(Sync("127.0.0.1:" + repo_.path().string())), "Imported");
}

TEST_F(Ssh, AServerThatGoesAwayDeletesNothingAndIsTriedAgain) {
  Declare("docs", url_, login_);
  Start();
  ASSERT_TRUE(Eventually([&] { return Shows("docs/Page", "one"); }));
  server_->Stop();
  ASSERT_TRUE(Becomes("docs", "Unreachable"));
  EXPECT_TRUE(Shows("docs/Page", "one"));
  ExpectNoLeak("PRIVATE KEY");
  repo_.Commit({{"Page.md", "two"}});
  server_->Start();
  EXPECT_TRUE(Eventually([&] { return Shows("docs/Page", "two"); }));
}

}  // namespace weft::test::ssh_test
