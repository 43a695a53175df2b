#include <rapidcheck.h>

#include "source/git_errors.h"
#include "source/git_url.h"
#include "tests/source/git_support.h"
#include "tests/support/workspace.h"

namespace weft::source::git_location_test {

namespace fs = std::filesystem;
using test::Failure;
using test::Must;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using enum GitUrl::Transport;

TEST(GitUrls, EveryFormIsUnderstood) {
  const std::vector<std::tuple<std::string, GitUrl::Transport, std::string>> cases{
      {"https://git.example/a.git", kHttp, "https://git.example/a.git"},
      {"HTTP://editor:hunter2@git.example:8080/a@b", kHttp, "http://git.example:8080/a@b"},
      {"https://[::1]:8443/a", kHttp, "https://[::1]:8443/a"},
      {"ssh://git@git.example:2222/a.git", kSsh, "ssh://git@git.example:2222/a.git"},
      {"git+ssh://git.example/a", kSsh, "ssh://git.example/a"},
      {"git@git.example:shop/a.git", kSsh, "git@git.example:shop/a.git"},
      {"git@[::1]:a.git", kSsh, "git@[::1]:a.git"},
      {"git://git.example/a", kGit, "git://git.example/a"},
      {"file:///srv/my%20nodes", kLocal, "/srv/my nodes"},
      {"file://localhost/srv/a", kLocal, "/srv/a"},
      {"./odd:name", kLocal, "./odd:name"},
  };
  for (const auto& [text, transport, address] : cases) {
    const GitUrl url = Must(ParseGitUrl(text));
    EXPECT_EQ(url.transport, transport) << text;
    EXPECT_EQ(url.address, address);
  }
  EXPECT_EQ(Must(ParseGitUrl("https://editor:a%2Fb@c@git.example/a")).password, "a/b@c");
  EXPECT_EQ(ServerOf("https://editor:x@Git.example:8443/a"), "git.example:8443");
  EXPECT_EQ(ServerOf("git@git.example:a"), "git.example");
}

TEST(GitUrls, OtherTransportsAndOptionsAreRefused) {
  for (const char* url :
       {"ext::true", "fd::3", "hg::https://git.example/a", "ftp://git.example/a", "--upload-pack=true",
        "ssh://-oProxyCommand=true/a", "ssh://%2doProxyCommand=true@git.example/a", "git@-host:a",
        "git.example:-a", "https://git.example/a\nb", "https:///a", "file://git.example/a", "file:a",
        "file:///a%00b", ""}) {
    EXPECT_THAT(Failure(Repositories({}).Check({.url = url})), StartsWith("LocationRefused")) << url;
  }
}

TEST(GitUrls, RefsThatGitWouldReadAsSomethingElseAreRefused) {
  for (const char* name : {"--all", "a:b", "*", "a b", "../../HEAD", "a\n", "main~1"}) {
    const auto spec = LocationOf("https://git.example/a", {resource::GitRef::Kind::kBranch, name}).spec;
    EXPECT_THAT(Failure(Repositories({}).Check(spec)), StartsWith("LocationRefused")) << name;
  }
}

TEST(GitUrls, NeitherARedactedUrlNorARefusalShowsACredential) {
  for (const char* url : {"https://editor:hunter2@git.example/a", "https://hunter2@git.example/a",
                          "https://editor:hunter2/x@git.example/a", "https://editor:x@hunter2@git.example/a",
                          "ssh://git:hunter2@git.example/a", "ftp://editor:hunter2@git.example/a",
                          "editor:hunter2@git.example/a", "https://git.example/a?token=hunter2",
                          "hg::https://editor:hunter2@git.example/a"}) {
    EXPECT_THAT(RedactedUrl(url), testing::AllOf(Not(HasSubstr("hunter2")), HasSubstr("git.example/a")));
    const auto parsed = ParseGitUrl(url);
    EXPECT_THAT(parsed ? parsed->address : parsed.error().message, Not(HasSubstr("hunter2")));
  }
  for (const char* url : {"git@git.example:a.git", "ssh://git@git.example/a", "file:///a@b", "/a:b@c"})
    EXPECT_EQ(RedactedUrl(url), url);
}

TEST(GitUrls, NoAcceptedAddressStartsLikeAnOptionOrAHelper) {
  EXPECT_TRUE(rc::check([] {
    std::string text;
    const auto piece = rc::gen::element<std::string>("ssh", "https", "ext", "://", ":", "::", "@", "/", "-",
                                                     "[", "]", "a", "%2d");
    for (const auto& part : *rc::gen::resize(8, rc::gen::container<std::vector<std::string>>(piece)))
      text += part;
    const auto url = ParseGitUrl(text);
    if (!url || url->transport == kLocal) return;
    RC_ASSERT(!url->address.starts_with('-') && !url->address.starts_with("ext::") &&
              !url->address.starts_with("ssh://-"));
  }));
}

TEST(GitUrls, AnArgumentNamesGitByItsFormOrAsABareRepository) {
  const test::GitRepo repo;
  EXPECT_TRUE(NamesGitRepository(repo.url()));
  EXPECT_TRUE(NamesGitRepository(repo / ".git"));
  EXPECT_TRUE(NamesGitRepository("git@git.example:a"));
  EXPECT_FALSE(NamesGitRepository(repo.path().native()));
  EXPECT_FALSE(NamesGitRepository("missing"));
}

class AllowedLocal : public testing::Test {
 protected:
  AllowedLocal() {
    outside_.Commit({{"a", "1"}});
    outside_.Git({"clone", "--quiet", "--bare", ".", top_ / "allowed/good.git"});
  }
  std::string Fetch(const std::string& url) { return Failure(repositories_.Fetch(LocationOf(url), {})); }
  std::string List(const std::string& directory, const std::string& path = {}) {
    return Failure(repositories_.Fetch({.spec = {.directory = directory, .path = path}}, {}));
  }

  test::Workspace top_;
  test::GitRepo outside_;
  Repositories repositories_{
      {.cache = top_ / "allowed/cache", .allowed_local = {{top_.path() / "allowed/"}}}};
};

TEST_F(AllowedLocal, OnlyWhatLiesUnderItIsRead) {
  top_.Write({{"allowed-not/a", ""}, {"allowed/cache/a", ""}, {"allowed/nodes/a", ""}});
  fs::create_symlink(outside_.path(), top_ / "allowed/link");
  EXPECT_EQ(Fetch("file://" + top_ / "allowed/good.git"), "ok");
  EXPECT_EQ(List(top_ / "allowed/nodes"), "ok");
  for (const std::string& path :
       {outside_.path().string(), top_ / "allowed-not", top_ / "allowed/../allowed-not",
        top_ / "allowed/link", top_ / "allowed/cache", top_ / "missing"}) {
    EXPECT_THAT(Fetch(path), StartsWith("LocationRefused")) << path;
    EXPECT_THAT(List(path), StartsWith("LocationRefused")) << path;
  }
  EXPECT_THAT(List(top_ / "allowed", "cache"), StartsWith("LocationRefused"));
}

TEST_F(AllowedLocal, ARepositoryMayNotBorrowObjectsFromOutside) {
  outside_.Git({"clone", "--quiet", "--bare", "--shared", ".", top_ / "allowed/alternates"});
  top_.Write({{"allowed/gitfile/.git", "gitdir: " + outside_ / ".git"}});
  outside_.Git({"clone", "--quiet", "--bare", ".", top_ / "allowed/linked"});
  fs::remove_all(top_ / "allowed/linked/objects");
  fs::create_symlink(outside_ / ".git/objects", top_ / "allowed/linked/objects");
  for (const std::string name : {"alternates", "gitfile", "linked"}) {
    const std::string path = top_ / ("allowed/" + name);
    ASSERT_EQ(Failure(Repositories({}).Fetch(LocationOf(path), {})), "ok") << name;
    EXPECT_THAT(Fetch(path), StartsWith("LocationRefused")) << name;
  }
}

TEST(GitErrors, AMessageHoldsNoSecretAndNoTiming) {
  const std::vector<std::string> secrets{"hunter2"};
  EXPECT_EQ(ExplainGitFailure("remote: bad token hunter2\r\nfatal: odd\n", secrets),
            (Error{kFetchFailed, "git failed: remote: bad token ***; odd"}));
  const auto refused = [&](const std::string& time) {
    return ExplainGitFailure(
        "fatal: unable to access 'http://a/': Failed to connect to a port 80 after " + time + " ms: no",
        secrets);
  };
  EXPECT_EQ(refused("0"), refused("12"));
  EXPECT_EQ(refused("0").reason, kUnreachable);
}

}  // namespace weft::source::git_location_test
