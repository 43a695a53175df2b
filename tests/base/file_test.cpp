#include "base/file.h"

#include "tests/support/expect.h"

namespace weft::file_test {

using namespace test;
using testing::HasSubstr;
using testing::StartsWith;
namespace fs = std::filesystem;

TEST(File, ReadsBackWhatWasWrittenInNewFolders) {
  const auto folder = Must(TempDir::Create());
  const auto file = folder.path() / "a/b/c";
  Must(WriteFile(file, std::string(200'000, 'x')));
  Must(WriteFile(file, std::string(100'000, '\0'), 0600));
  EXPECT_EQ(Must(ReadFile(file)), std::string(100'000, '\0'));
}

TEST(File, OneByteOverTheLimitIsRefused) {
  const auto folder = Must(TempDir::Create());
  Must(WriteFile(folder.path() / "a", "12345"));
  EXPECT_EQ(Failure(ReadFile(folder.path() / "a", 5)), "ok");
  EXPECT_THAT(Failure(ReadFile(folder.path() / "a", 4)), StartsWith("LimitExceeded"));
}

TEST(File, FailuresNameTheFileAndTheCause) {
  const auto folder = Must(TempDir::Create());
  EXPECT_THAT(Failure(ReadFile(folder.path() / "none")), HasSubstr("/none: No such file"));
  EXPECT_THAT(Failure(ReadFile(folder.path())), HasSubstr("Is a directory"));
  Must(WriteFile(folder.path() / "a", ""));
  EXPECT_THAT(Failure(WriteFile(folder.path() / "a/b", "")), HasSubstr("/a/b: Not a directory"));
}

TEST(TempDir, IsPrivateAndGoesWithAllItHolds) {
  fs::path path;
  {
    const auto folder = Must(TempDir::Create());
    path = folder.path();
    Must(WriteFile(path / "a/b", "x"));
    EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_all);
  }
  EXPECT_FALSE(fs::exists(path));
}

}  // namespace weft::file_test
