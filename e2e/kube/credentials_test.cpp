#include <csignal>

#include "e2e/kube/operator_fixture.h"
#include "e2e/support/git_servers.h"

namespace weft::test::credentials_test {
namespace {

using testing::HasSubstr;

constexpr const char* kPassword = "open-sesame-4711";

// The test's namespace syncs a private repository, and a second namespace is watched too.
class Tenants : public OperatorFixture {
 protected:
  void SetUp() override {
    OperatorFixture::SetUp();
    if (IsSkipped()) return;
    other_ = cluster().NewNamespace("other");
    Install("watchNamespaces: [" + other_ + "]");
    CreateSecret(ns_);
    Create("private", {{"url", url_}, {"secretRef", {{"name", "git"}}}});
    Start();
    ASSERT_TRUE(BecomesReadyAt("private", secret_commit_));
  }
  void CreateSecret(const std::string& ns) const {
    cluster().Must2xx(
        "POST", fmt::format("/api/v1/namespaces/{}/secrets", ns),
        {{"metadata", {{"name", "git"}}}, {"stringData", {{"username", "reader"}, {"password", kPassword}}}});
  }
  std::string CachedRepository() const {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(release_->HostPath("/var/lib/weft/cache"))) {
      if (entry.path().filename() == "objects") return entry.path().parent_path();
    }
    throw std::runtime_error("nothing is cached");
  }

  GitRepo private_;
  std::string secret_commit_ = private_.Commit({{"Plan.md", "A plan"}});
  HttpGitServer server_{{.username = "reader", .password = kPassword}};
  std::string url_ = server_.Serve(private_.path());
  std::string other_;
};

TEST_F(Tenants, ASecretServesItsOwnNamespaceAloneAndShowsNowhere) {
  EXPECT_TRUE(Stored("private/Plan"));
  Create(other_ + "/borrower", {{"url", url_}, {"secretRef", {{"name", "git"}}}});
  EXPECT_THAT(AwaitFailure(other_ + "/borrower"), HasSubstr("Secret"));
  EXPECT_FALSE(Stored("borrower/Plan"));
  EXPECT_THROW(
      Patch(other_ + "/borrower", {{"spec", {{"secretRef", {{"name", "../../" + ns_ + "/secrets/git"}}}}}}),
      std::runtime_error);

  CreateSecret(other_);
  EXPECT_TRUE(BecomesReadyAt(other_ + "/borrower", secret_commit_));
  const std::string shown =
      replicas_[0]->Log() + replicas_[0]->Probe("/metrics").body +
      cluster().Kubectl({"get", "syncsources,events", "--all-namespaces", "-o", "yaml"});
  EXPECT_THAT(shown, testing::AllOf(HasSubstr("borrower"), Not(HasSubstr(kPassword))));
}

TEST_F(Tenants, AnothersCachedRepositoryAndLocalPathsCannotBeRead) {
  const std::filesystem::path link = repo_.path() / "link";
  std::filesystem::create_directory_symlink(private_.path(), link);
  const std::string around = (repo_.path() / ".." / private_.path().filename()).string();
  const std::map<std::string, Json> local = {
      {"cache", {{"url", CachedRepository()}, {"ref", {{"commit", secret_commit_}}}}},
      {"file", {{"url", private_.url()}}},
      {"folder", {{"url", nullptr}, {"directory", private_.path().string()}}},
      {"around", {{"url", around}}},
      {"linked", {{"url", nullptr}, {"directory", link.string()}}}};
  for (const auto& [name, spec] : local) Create(other_ + '/' + name, spec);
  Create(other_ + "/pinned", {{"url", url_}, {"ref", {{"commit", secret_commit_}}}});
  Create(other_ + "/allowed");

  EXPECT_TRUE(BecomesReadyAt(other_ + "/allowed", first_commit_));
  for (const auto& [name, spec] : local) {
    EXPECT_THAT(AwaitFailure(other_ + '/' + name), HasSubstr("--allow-local")) << name;
    EXPECT_FALSE(Stored(name + "/Plan")) << name;
  }
  EXPECT_THAT(AwaitFailure(other_ + "/pinned"), HasSubstr("Auth"));
  EXPECT_FALSE(Stored("pinned/Plan"));
}

TEST_F(Tenants, WithoutAllowLocalNoPathCanBeRead) {
  Create("local");
  ASSERT_TRUE(BecomesReadyAt("local", first_commit_));
  replicas_[0]->Stop(SIGTERM);
  replicas_.push_back(release_->Start());
  EXPECT_TRUE(Eventually([&] { return Condition("local", "Ready").message.contains("--allow-local"); }));
}

TEST_F(Tenants, ASourceDeletedDuringItsPassLeavesNoSeries) {
  SilentServer silent;
  Create("slow", {{"url", url_}, {"secretRef", {{"name", "git"}}}});
  ASSERT_TRUE(BecomesReadyAt("slow", secret_commit_));
  const auto has_series = [&] { return replicas_[0]->Probe("/metrics").body.contains("source=\"slow\""); };
  Patch("slow", {{"spec", {{"url", silent.Url()}}}});
  ASSERT_TRUE(Eventually([&] { return silent.open_connections() == 1; }));
  ASSERT_TRUE(has_series());
  Delete("slow");
  EXPECT_TRUE(Eventually([&] { return silent.open_connections() == 0 && !has_series(); }));
  RequestPass("private", "afterwards");
  ASSERT_TRUE(Eventually([&] { return Status("private").last_handled_reconcile_at == "afterwards"; }));
  EXPECT_FALSE(has_series());
}

}  // namespace
}  // namespace weft::test::credentials_test
