#include "controller/manifest_directory.h"

#include <atomic>

#include "resource/sync_source.h"
#include "tests/support/expect.h"
#include "tests/support/faulty_store.h"
#include "tests/support/manual_clock.h"
#include "tests/support/stores.h"
#include "tests/support/workspace.h"

namespace weft::controller::manifest_directory_test {

using test::Eventually;
using test::Must;
using Call = test::FaultyStore::Call;

const std::string kSource =
    "{apiVersion: weft.dev/v1alpha1, kind: SyncSource, metadata: {name: a}, spec: {directory: n}}\n";

std::string Secret(const std::string& password) {
  return "{apiVersion: v1, kind: Secret, metadata: {name: git}, stringData: {password: " + password + "}}\n";
}

class ManifestDirectoryTest : public testing::Test {
 protected:
  auto Open(const std::filesystem::path& path) {
    return ManifestDirectory::Open(path, {{&resource::kSyncSource}}, store_, clock_, {});
  }

  test::Workspace folder_;
  test::ManualClock clock_;
  test::TestStore real_;
  test::FaultyStore store_{*real_};
};

TEST_F(ManifestDirectoryTest, APathWithNothingThereIsRefused) {
  EXPECT_THAT(test::Failure(Open(folder_ / "typo")), testing::HasSubstr("typo: No such file or directory"));
}

TEST_F(ManifestDirectoryTest, CoverageIsTheSameHoweverThePathIsWritten) {
  const auto coverage = [&](const std::filesystem::path& path) {
    return Must(Open(path))->FeedOf(resource::kSyncSource).Coverage("any");
  };
  EXPECT_EQ(coverage(folder_.path()), coverage(std::filesystem::relative(folder_.path()) / "./"));
}

TEST_F(ManifestDirectoryTest, AChangedSecretWakesItsNamespaceAndOutlivesAFaultInItsFile) {
  folder_.Write({{"source.yaml", kSource}, {"secret.yaml", Secret("old")}});
  const auto directory = Must(Open(folder_.path()));
  const auto password = [&] {
    return Must(directory->Get({"default", "git"})).value_or(resource::Secret())["password"];
  };
  std::atomic<int> wakes = 0;
  const auto subscription = directory->FeedOf(resource::kSyncSource).OnChange([&](auto&&) { ++wakes; });

  folder_.Write({{"secret.yaml", Secret("new")}});
  ASSERT_TRUE(Eventually([&] { return wakes == 1; }));
  EXPECT_EQ(password(), "new");
  folder_.Write({{"secret.yaml", "{"}});
  ASSERT_TRUE(Eventually([&] { return directory->Problems().size() == 1; }));
  EXPECT_EQ(password(), "new");
  folder_.Write({{"secret.yaml", std::nullopt}});
  EXPECT_TRUE(Eventually([&] { return password().empty(); }));
}

TEST_F(ManifestDirectoryTest, AChangeThatTheStoreRefusedIsTriedAgain) {
  const auto directory = Must(Open(folder_.path()));
  store_.FailNext(Call::kBegin);
  folder_.Write({{"source.yaml", kSource}});
  EXPECT_TRUE(Eventually([&] { return directory->FeedOf(resource::kSyncSource).Keys().size() == 1; },
                         std::chrono::seconds(30)));
  EXPECT_EQ(store_.Calls(Call::kBegin), 2);
}

TEST_F(ManifestDirectoryTest, ClosingEndsAWaitForTheStore) {
  auto directory = Must(Open(folder_.path()));
  store_.Pause(Call::kBegin);
  folder_.Write({{"source.yaml", kSource}});
  ASSERT_TRUE(Eventually([&] { return store_.Waiting(Call::kBegin) == 1; }));
  directory.reset();
  EXPECT_EQ(store_.Waiting(Call::kBegin), 0);
}

}  // namespace weft::controller::manifest_directory_test
