#include <fmt/format.h>

#include <cstdlib>

#include "e2e/actions/fixture.h"
#include "e2e/support/git_servers.h"

namespace weft::test::directory_test {

using testing::AllOf;
using testing::HasSubstr;

std::string DryProvision(const std::string& reference) {
  return "requestedAction: Provision, dryRun: true, deployment: " + reference;
}

class InDirectory : public testing::Test {
 protected:
  InDirectory() { repo_.Commit({{"Deployments/build.yaml", RecordYaml("shop")}}); }

  [[nodiscard]] std::vector<std::string> Flags(std::vector<std::string> more = {}) const {
    more.insert(more.end(), {"-f", manifests_.path(), "--store", data_ / "mesh.db"});
    return more;
  }
  [[nodiscard]] Exit Once() const { return Weft(Flags({"run", "--once"})); }
  [[nodiscard]] std::string Described(const std::string& name) const {
    return Weft({"status", name, "--store", data_ / "mesh.db"}).out;
  }
  [[nodiscard]] bool Shows(const std::string& name, const std::string& words) const {
    return Eventually([&] { return Described(name).contains(words); });
  }

  GitRepo repo_;
  Workspace manifests_;
  Workspace data_;
};

TEST_F(InDirectory, OnceFinishesEveryActionAndFailsOnlyIfOneFailed) {
  manifests_.Write(
      {{"all.yaml", ActionYaml("plan", DryProvision("BUILD")) + ActionYaml("typo", DryProvision("biuld")) +
                        ActionYaml("real", "requestedAction: Provision, deployment: build") +
                        SourceYaml(repo_.url())}});
  const Exit exit = Once();
  EXPECT_EQ(exit.code, 0) << exit.out << exit.err;
  EXPECT_THAT(Described("plan"), AllOf(HasSubstr("Succeeded"), HasSubstr("image: registry.example/web:1.0")));
  EXPECT_THAT(Described("typo"),
              AllOf(HasSubstr("Refused (NoRecord)"), HasSubstr("listed: Deployments/build")));
  EXPECT_THAT(Described("real"), HasSubstr("Refused (NoCluster)"));

  manifests_.Write({{"late.yaml", ActionYaml("late", DryProvision("build") + ", timeout: 1ns")}});
  EXPECT_EQ(Once().code, 1);
}

TEST_F(InDirectory, ARecordIsFoundThoughItsSourceTakesLongerThanTheGraceToFetch) {
  HttpGitServer server;
  const Workspace tools;
  const std::string path = std::getenv("PATH");
  tools.Write(
      {{"git", fmt::format("#!/bin/sh\nuntil [ -e '{}' ]; do sleep 0.05; done\nPATH='{}' exec git \"$@\"\n",
                           tools / "go", path)}});
  std::filesystem::permissions(tools / "git", std::filesystem::perms::owner_all);
  manifests_.Write(
      {{"all.yaml", ActionYaml("a", "requestedAction: Restart, dryRun: true, deployment: build") +
                        SourceYaml(server.Serve(repo_.path()))}});
  const Operator weft(Flags({"--index-grace=10ms"}), {{"PATH", tools.path().string() + ':' + path}});
  ASSERT_TRUE(Shows("a", "Pending (AwaitingSource)")) << Described("a");
  tools.Write({{"go", ""}});
  EXPECT_TRUE(Shows("a", "Succeeded")) << Described("a");
}

TEST_F(InDirectory, AHundredWaitingActionsLeaveTheOneWorkerFreeAndAnArrivalWakesThem) {
  std::string waiting;
  for (int i = 0; i < 100; ++i) {
    waiting += ActionYaml(fmt::format("a{}", i), "requestedAction: Restart, dryRun: true, deployment: later");
  }
  manifests_.Write({{"a.yaml", SourceYaml(repo_.url()) + waiting}});
  const Operator weft(Flags({"--index-grace=1h", "--action-workers=1"}));
  ASSERT_TRUE(Eventually([&] { return weft.Metric("weft_actions_active", {{"phase", "Pending"}}) == 100; }));

  repo_.Commit({{"Deployments/later.yaml", RecordYaml("shop")}});
  manifests_.Write({{"b.yaml", ActionYaml("b", DryProvision("build"))}});
  EXPECT_TRUE(Eventually([&] { return weft.Metric("weft_actions_total", {{"phase", "Succeeded"}}) == 101; }));
}

TEST_F(InDirectory, AnotherTenantsRecordIsNeitherUsedNorListed) {
  std::string theirs = ActionYaml("theirs", DryProvision("Deployments/build"));
  theirs.insert(theirs.find("name: "), "namespace: blog, ");
  manifests_.Write(
      {{"all.yaml", SourceYaml(repo_.url()) + ActionYaml("ours", DryProvision("absent")) + theirs}});
  ASSERT_EQ(Once().code, 0);
  ASSERT_THAT(Described("ours"), HasSubstr("listed: Deployments/build"));
  EXPECT_THAT(Described("blog/theirs"), AllOf(HasSubstr("Refused (NoRecord)"), HasSubstr("listed: nothing")));
}

TEST_F(InDirectory, APushThatBreaksARecordsFileIsRefusedInsteadOfDeployingTheOldPin) {
  manifests_.Write({{"source.yaml", SourceYaml(repo_.url())}});
  ASSERT_EQ(Once().code, 0);
  const std::string broken = RecordYaml("shop", "2.0", "\treplicas: 2\n");
  repo_.Commit({{"Deployments/build.yaml", broken}, {"Deployments/new.yaml", broken}});
  const std::string roll = "requestedAction: Roll, dryRun: true, deployment: ";
  manifests_.Write({{"a.yaml", ActionYaml("pin", roll + "build") + ActionYaml("new", roll + "new") +
                                   ActionYaml("tag", roll + "build, imageTag: hotfix")}});
  std::ignore = Once();
  EXPECT_THAT(Described("pin"),
              AllOf(HasSubstr("Refused (InvalidRecord)"), HasSubstr("Deployments/build.yaml")));
  EXPECT_THAT(Described("new"), AllOf(HasSubstr("Refused (NoRecord)"), HasSubstr("Deployments/new.yaml")));
  EXPECT_THAT(Described("tag"), HasSubstr("Succeeded"));
}

TEST_F(InDirectory, EditingADryRunIntoARealActionRunsNothing) {
  manifests_.Write(
      {{"source.yaml", SourceYaml(repo_.url())}, {"a.yaml", ActionYaml("a", DryProvision("build"))}});
  ASSERT_EQ(Once().code, 0);
  manifests_.Write({{"a.yaml", ActionYaml("a", "requestedAction: Provision, deployment: build")}});
  ASSERT_EQ(Once().code, 0);
  EXPECT_THAT(Described("a"), AllOf(HasSubstr("Succeeded (DryRun)"), HasSubstr("a new name")));
}

TEST_F(InDirectory, ABadGrantOrHomeIsAUsageError) {
  for (const char* flag : {"--grant=shop", "--record-home=Deployments/"}) {
    const Exit exit = Weft(Flags({"run", "--once", flag}));
    EXPECT_EQ(exit.code, 2);
    EXPECT_THAT(exit.err, HasSubstr(std::string(flag).substr(0, 7)));
  }
}

}  // namespace weft::test::directory_test
