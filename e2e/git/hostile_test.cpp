#include <fmt/format.h>
#include <sys/resource.h>

#include "e2e/git/fixture.h"
#include "tests/support/git_objects.h"

namespace weft::test::hostile_test {

constexpr rlim_t kMebibyte = 1 << 20;

rlim_t MemoryOf(pid_t pid, std::string_view figure) {
  const std::string status = Must(ReadFile(fmt::format("/proc/{}/status", pid)));
  return std::stoul(status.substr(status.find(figure) + figure.size())) * 1024;
}

using Hostile = GitFixture;

TEST_F(Hostile, TreesPastTheLimitsAreRefusedInLittleMemoryWhileAnotherSourceGoesOn) {
  const GitRepo files;
  const std::string page = WriteObject(files, "blob", "text");
  std::vector<RawEntry> pages;
  for (int i = 0; i < 10; ++i) pages.push_back({"100644", fmt::format("Page{}.md", i), page});
  CommitTree(files, WriteFanOut(files, WriteTree(files, pages), 10));
  const GitRepo folders;
  CommitTree(folders, WriteFanOut(folders, WriteTree(folders, {}), 12));
  const GitRepo deep;
  CommitDeepFile(deep, 2000);
  const GitRepo huge;
  huge.Write({{"Huge.json", ""}, {"Small.md", "small"}});
  std::filesystem::resize_file(huge / "Huge.json", 200 * kMebibyte);
  huge.Commit();

  HttpGitServer server;
  Declare("docs", repo_.url());
  const pid_t pid = Start().pid();
  ASSERT_TRUE(Eventually([&] { return Shows("docs/Page", "one"); }));
  const rlim_t resident = MemoryOf(pid, "VmHWM:");
  // The cap counts the stacks of new threads whole, so the peak below is the closer check.
  const rlim_t bytes = MemoryOf(pid, "VmData:") + 190 * kMebibyte;
  const rlimit cap{bytes, bytes};
  ASSERT_EQ(prlimit(pid, RLIMIT_DATA, &cap, nullptr), 0);

  const Json once{{"interval", "1h"}};
  Declare("files", server.Serve(files.path(), "files"), {}, once);
  Declare("folders", server.Serve(folders.path(), "folders"), {}, once);
  Declare("deep", deep.url(), {}, once);
  Declare("huge", huge.url(), {}, once);
  EXPECT_TRUE(Becomes("files", "TooManyFiles"));
  EXPECT_TRUE(Becomes("folders", "TooManyFiles"));
  EXPECT_TRUE(Becomes("deep", "LimitExceeded"));
  EXPECT_TRUE(Becomes("huge", "ImportedWithContentErrors"));
  EXPECT_TRUE(Shows("huge/Small", "small"));

  repo_.Commit({{"Page.md", "two"}});
  EXPECT_TRUE(Eventually([&] { return Shows("docs/Page", "two"); }));
  EXPECT_LT(MemoryOf(pid, "VmHWM:") - resident, 32 * kMebibyte);
}

}  // namespace weft::test::hostile_test
