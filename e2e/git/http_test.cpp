#include "e2e/git/fixture.h"

namespace weft::test::http_test {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Http = GitFixture;

const Credentials kLogin{{"username", "editor"}, {"password", kPassword}};
const HttpGitOptions kPrivate{.username = "editor", .password = kPassword};

TEST_F(Http, OnlyTheRightPasswordOpensAPrivateRepository) {
  HttpGitServer server(kPrivate);
  const auto url = server.Serve(repo_.path());
  ASSERT_EQ(Verdict(Sync(url, kLogin)), "Imported");
  // Neither may read what the first has cached.
  EXPECT_EQ(Verdict(Sync(url)), "AuthenticationFailed");
  EXPECT_EQ(Verdict(Sync(url, {{"username", "editor"}, {"password", "hunter2-wrong"}})),
            "AuthenticationFailed");
  EXPECT_EQ(Verdict(Sync(url, {}, {"--ref", repo_.Git({"rev-parse", "HEAD"})})), "AuthenticationFailed");
  EXPECT_TRUE(Shows("Docs/Page", "one"));
}

TEST_F(Http, CredentialsAsEditorsSaveThemWork) {
  HttpGitServer server(kPrivate);
  EXPECT_EQ(Verdict(Sync(server.Serve(repo_.path()), {{"username",
                                                       "\xEF\xBB\xBF"
                                                       "editor\r\n"},
                                                      {"password", kPassword + "\n  \n"}})),
            "Imported");
}

TEST_F(Http, ASecretThatCannotWorkSaysWhy) {
  HttpGitServer server(kPrivate);
  const auto url = server.Serve(repo_.path());
  for (const Credentials& secret :
       std::vector<Credentials>{{{"token", "hunter2"}},
                                {{"password", "hunter2"}},
                                {{"username", "editor"}, {"password", "hunter2\nhost=other"}},
                                {{"bearerToken", "hunter2"}, {"password", "hunter2"}}}) {
    EXPECT_EQ(Verdict(Sync(url, secret)), "InvalidCredentials");
  }
  EXPECT_EQ(server.requests(), 0);
}

TEST_F(Http, APasswordOrALoneTokenInTheUrlWorks) {
  for (const auto& [options, login] : std::vector<std::pair<HttpGitOptions, std::string>>{
           {{.username = "editor", .password = "hunter2/x"}, "editor:hunter2%2Fx@"},
           {{.username = "hunter2"}, "hunter2@"}}) {
    HttpGitServer server(options);
    EXPECT_THAT(Verdict(Sync(server.Serve(repo_.path()).insert(std::size("http://") - 1, login))),
                testing::AnyOf("Imported", "Unchanged"));
  }
}

TEST_F(Http, HttpsNeedsTheServersAuthority) {
  HttpGitServer server({.tls = true, .bearer_token = "hunter2"});
  const auto url = server.Serve(repo_.path());
  const HttpGitServer other({.tls = true});
  EXPECT_EQ(Verdict(Sync(url, {{"bearerToken", "hunter2"}})), "CertificateRejected");
  EXPECT_EQ(Verdict(Sync(url, {{"bearerToken", "hunter2"}, {"ca.crt", other.certificate()}})),
            "CertificateRejected");
  EXPECT_EQ(Verdict(Sync(url, {{"bearerToken", "hunter2"}, {"ca.crt", "not a certificate"}})),
            "CertificateRejected");
  EXPECT_THAT(server.authorizations(), IsEmpty());
  EXPECT_EQ(Verdict(Sync(url, {{"bearerToken", "hunter2-wrong"}, {"ca.crt", server.certificate()}})),
            "AuthenticationFailed");
  EXPECT_EQ(Verdict(Sync(url, {{"bearerToken", "hunter2\n"}, {"ca.crt", server.certificate()}})), "Imported");
}

TEST_F(Http, ARedirectToAnotherServerGetsNoCredential) {
  HttpGitServer target(kPrivate);
  const auto direct = target.Serve(repo_.path());
  HttpGitServer moved({.redirect_to = target.origin()});
  const auto url = moved.Serve(repo_.path());
  EXPECT_EQ(Verdict(Sync(url, kLogin)), "AuthenticationFailed");
  EXPECT_EQ(Verdict(Sync(url, {{"bearerToken", "hunter2"}})), "Redirected");
  EXPECT_GT(target.requests(), 0);
  EXPECT_THAT(target.authorizations(), IsEmpty());

  ASSERT_EQ(Verdict(Sync(direct, kLogin)), "Imported");
  EXPECT_THAT(target.authorizations(), Not(IsEmpty()));
}

TEST_F(Http, APublicRepositoryThatMovedIsFollowed) {
  HttpGitServer target;
  target.Serve(repo_.path());
  HttpGitServer moved({.redirect_to = target.origin()});
  EXPECT_EQ(Verdict(Sync(moved.Serve(repo_.path()))), "Imported");
}

TEST_F(Http, TheUsersOwnHelperAnswersButNeverLearnsASecret) {
  HttpGitServer server({.username = "editor", .password = "hunter2"});
  const auto url = server.Serve(repo_.path());
  home_.Write({{".gitconfig", "[credential]\n\thelper = store\n"}});
  ASSERT_EQ(Verdict(Sync(url, {{"username", "editor"}, {"password", "hunter2"}})), "Imported");
  EXPECT_FALSE(std::filesystem::exists(home_ / ".git-credentials"));

  home_.Write(
      {{".git-credentials", server.origin().insert(std::size("http://") - 1, "editor:hunter2@") + "\n"}});
  EXPECT_EQ(Verdict(Sync(url)), "Unchanged");
}

TEST_F(Http, TheVariablesOfAGitHookDoNotRedirectTheFetch) {
  HttpGitServer server(kPrivate);
  const GitRepo hooked;
  environment_["GIT_DIR"] = hooked / ".git";
  environment_["GIT_OBJECT_DIRECTORY"] = hooked / ".git/objects";
  EXPECT_EQ(Verdict(Sync(server.Serve(repo_.path()), kLogin)), "Imported");
  EXPECT_THAT(hooked.Git({"count-objects", "-v"}), HasSubstr("in-pack: 0"));
}

TEST_F(Http, EachThingThatIsMissingHasItsReason) {
  HttpGitServer server;
  const auto url = server.Serve(repo_.path());
  const GitRepo empty;
  ASSERT_EQ(Verdict(Sync(url)), "Imported");
  EXPECT_EQ(Verdict(Sync(server.origin() + "/missing.git")), "RepositoryNotFound");
  EXPECT_EQ(Verdict(Sync(server.Serve(empty.path(), "empty"))), "RefNotFound");
  EXPECT_EQ(Verdict(Sync(url, {}, {"--ref", "missing"})), "RefNotFound");
  EXPECT_EQ(Verdict(Sync(url, {}, {"--path", "missing"})), "PathNotFound");
  server.Stop();
  EXPECT_EQ(Verdict(Sync(url)), "Unreachable");
  EXPECT_TRUE(Shows("Docs/Page", "one"));
}

}  // namespace weft::test::http_test
