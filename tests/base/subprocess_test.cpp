#include "base/subprocess.h"

#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/text.h"
#include "tests/support/expect.h"
#include "tests/support/workspace.h"

namespace weft::subprocess_test {

using test::Eventually;
using test::Failure;
using test::Must;
using testing::StartsWith;

// A shell that starts a grandchild, and tells us which.
class Grandchild {
 public:
  [[nodiscard]] Command Starter(const std::string& then = "wait") const {
    return {.arguments = {"sh", "-c", "sleep 600 & echo $! > draft; mv draft pid; " + then},
            .directory = folder_.path()};
  }
  [[nodiscard]] bool Started() const { return ReadFile(folder_ / "pid").has_value(); }
  [[nodiscard]] bool Alive() const {
    const auto pid = ReadFile(folder_ / "pid");
    return pid && !ReadFile("/proc/" + std::string(Trim(*pid)) + "/cmdline").value_or("").empty();
  }

 private:
  test::Workspace folder_;
};

TEST(RunCommand, GivesBothStreamsAndTheExitCode) {
  const std::string input(3 << 20, 'x');
  const Exit exit =
      Must(RunCommand({.arguments = {"sh", "-c", "cat; echo oops >&2; exit 3"}, .input = input}));
  EXPECT_EQ(exit.code, 3);
  EXPECT_TRUE(exit.out == input);
  EXPECT_EQ(exit.err, "oops\n");
  EXPECT_EQ(Must(RunCommand({.arguments = {"sh", "-c", "kill -TERM $$"}})).code, 128 + SIGTERM);
}

TEST(RunCommand, ArgumentsStayText) {
  EXPECT_EQ(Must(RunCommand({.arguments = {"echo", "$HOME; `id` *"}})).out, "$HOME; `id` *\n");
}

TEST(RunCommand, LaysItsEnvironmentOverOurs) {
  const Exit exit =
      Must(RunCommand({.arguments = {"env"}, .environment = {{"A", "1"}, {"PATH", std::nullopt}}}));
  EXPECT_THAT(Split(exit.out, '\n'), testing::Contains("A=1"));
  EXPECT_THAT(Split(exit.out, '\n'), testing::Not(testing::Contains(StartsWith("PATH="))));
}

TEST(RunCommand, NamesAProgramThatIsMissing) {
  EXPECT_EQ(Failure(RunCommand({.arguments = {"no-such-program"}})),
            "IOError: cannot run no-such-program: No such file or directory");
}

TEST(RunCommand, KeepsOnlyTheEndOfEndlessComplaints) {
  const Exit exit =
      Must(RunCommand({.arguments = {"sh", "-c", "(head -c 9000000 /dev/zero; echo last) >&2"}}));
  EXPECT_LT(exit.err.size(), 3U << 20);
  EXPECT_TRUE(exit.err.ends_with("last\n"));
}

TEST(RunCommand, TimesOut) {
  EXPECT_THAT(Failure(RunCommand({.arguments = {"sleep", "600"}, .timeout = std::chrono::milliseconds(10)})),
              StartsWith("Timeout"));
}

TEST(RunCommand, AStopEndsTheWholeGroup) {
  const Grandchild grandchild;
  std::jthread runner([&](std::stop_token stop) {
    EXPECT_THAT(Failure(RunCommand(grandchild.Starter(), stop)), StartsWith("Cancelled"));
  });
  ASSERT_TRUE(Eventually([&] { return grandchild.Alive(); }));
  runner.request_stop();
  EXPECT_TRUE(Eventually([&] { return !grandchild.Alive(); }));
}

TEST(RunCommand, DoesNotWaitForWhatTheCommandLeftBehind) {
  const Grandchild grandchild;
  EXPECT_EQ(Must(RunCommand(grandchild.Starter("echo done"))).out, "done\n");
  ASSERT_TRUE(grandchild.Started());
  EXPECT_TRUE(Eventually([&] { return !grandchild.Alive(); }));
}

TEST(Child, DoesNotOutliveAParentThatIsKilled) {
  const Grandchild grandchild;
  const auto start_and_die = [&] {
    const auto child = Must(Child::Start(grandchild.Starter(), STDERR_FILENO, STDERR_FILENO));
    if (Eventually([&] { return grandchild.Alive(); })) raise(SIGKILL);
  };
  EXPECT_EXIT(start_and_die(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_TRUE(Eventually([&] { return !grandchild.Alive(); }));
}

}  // namespace weft::subprocess_test
