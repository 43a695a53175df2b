#include "source/fetch_pool.h"

#include <atomic>
#include <csignal>
#include <ctime>
#include <filesystem>
#include <vector>

#include "base/pause.h"
#include "base/subprocess.h"
#include "tests/support/expect.h"
#include "tests/support/workspace.h"

namespace weft::source::fetch_pool_test {

using test::Eventually;

constexpr FetchLimits kTwoForEver{.young_jobs = 2, .youth = std::chrono::hours(1)};

// Jobs that end only when they are stopped.
struct Hung {
  [[nodiscard]] auto Job() {
    return [this](std::stop_token stop) {
      ++started;
      Pause(std::chrono::hours(1), stop);
      ++ended;
    };
  }
  std::atomic<int> started = 0;
  std::atomic<int> ended = 0;
};

TEST(FetchPool, HungJobsKeepNoOtherFromRunning) {
  Hung hung;
  std::atomic<bool> ran = false;
  FetchPool pool({.young_jobs = 8, .youth = std::chrono::milliseconds(1)});
  std::vector<FetchPool::Handle> handles;
  for (int i = 0; i < 100; ++i) handles.push_back(pool.Submit(hung.Job(), false, ""));
  const auto last = pool.Submit([&](auto) { ran = true; }, false, "");
  EXPECT_TRUE(Eventually([&] { return ran && hung.started == 100; }));
  EXPECT_EQ(hung.ended, 0);
}

TEST(FetchPool, OnlyAFewYoungJobsRunAndUrgentOnesPassThem) {
  Hung routine;
  std::atomic<bool> urgent_ran = false;
  FetchPool pool(kTwoForEver);
  std::vector<FetchPool::Handle> handles;
  for (int i = 0; i < 1000; ++i) handles.push_back(pool.Submit(routine.Job(), false, ""));
  const auto urgent = pool.Submit([&](auto) { urgent_ran = true; }, true, "");
  ASSERT_TRUE(Eventually([&] { return urgent_ran && routine.started >= 2; }));
  EXPECT_EQ(routine.started, 2);

  handles[0] = {};
  EXPECT_TRUE(Eventually([&] { return routine.ended == 1 && routine.started == 3; }));
}

TEST(FetchPool, AJobKeepsItsPlaceWhileItsChildIsBusy) {
  const test::Workspace folder;
  Hung next;
  // Spins until it is signalled, and then hangs.
  const Command busy{
      .arguments = {"sh", "-c", "trap 'exec sleep 600' USR1; echo $$ > pid; while :; do :; done"},
      .directory = folder.path()};
  FetchPool pool(
      {.young_jobs = 1, .youth = std::chrono::milliseconds(1), .longest_youth = std::chrono::hours(1)});
  const auto first = pool.Submit([&](auto stop) { std::ignore = RunCommand(busy, stop); }, false, "");
  ASSERT_TRUE(Eventually([&] { return ReadFile(folder / "pid").value_or("").ends_with('\n'); }));
  const pid_t pid = std::stoi(*ReadFile(folder / "pid"));
  clockid_t its_clock{};
  ASSERT_EQ(clock_getcpuclockid(pid, &its_clock), 0);
  const auto spins_for = [&](long milliseconds) {
    return Eventually([&] {
      timespec spent{};
      return clock_gettime(its_clock, &spent) == 0 &&
             spent.tv_sec * 1000 + spent.tv_nsec / 1'000'000 >= milliseconds;
    });
  };
  ASSERT_TRUE(spins_for(20));
  const auto second = pool.Submit(next.Job(), false, "");
  ASSERT_TRUE(spins_for(100));
  EXPECT_EQ(next.started, 0);
  kill(pid, SIGUSR1);
  EXPECT_TRUE(Eventually([&] { return next.started == 1; }));
}

TEST(FetchPool, ServersTakeTurns) {
  Hung silent;
  Hung healthy;
  FetchPool pool({.young_jobs = 1, .youth = std::chrono::hours(1)});
  std::vector<FetchPool::Handle> handles;
  for (int i = 0; i < 100; ++i) handles.push_back(pool.Submit(silent.Job(), false, "silent"));
  ASSERT_TRUE(Eventually([&] { return silent.started == 1; }));
  const auto last = pool.Submit(healthy.Job(), false, "healthy");
  handles[1] = {};
  handles[0] = {};
  ASSERT_TRUE(Eventually([&] { return healthy.started == 1; }));
  EXPECT_EQ(silent.started, 1);
}

TEST(FetchPool, ACancelledJobInTheQueueNeverRuns) {
  Hung first;
  Hung cancelled;
  Hung last;
  FetchPool pool({.young_jobs = 1, .youth = std::chrono::hours(1)});
  auto running = pool.Submit(first.Job(), false, "");
  std::ignore = pool.Submit(cancelled.Job(), false, "");
  const auto waiting = pool.Submit(last.Job(), false, "");
  running = {};
  ASSERT_TRUE(Eventually([&] { return last.started == 1; }));
  EXPECT_EQ(cancelled.started, 0);
}

TEST(FetchPool, ItsEndStopsAndAwaitsEveryJob) {
  Hung hung;
  std::vector<FetchPool::Handle> handles;
  {
    FetchPool pool(kTwoForEver);
    for (int i = 0; i < 5; ++i) handles.push_back(pool.Submit(hung.Job(), true, ""));
    ASSERT_TRUE(Eventually([&] { return hung.started == 2; }));
  }
  EXPECT_EQ(hung.started, 2);
  EXPECT_EQ(hung.ended, 2);
}

TEST(FetchPool, HasNoThreadsWhenIdle) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  std::jthread([] {}).join();  // ThreadSanitizer starts a thread of its own with the first.
  const auto before = threads();
  Hung hung;
  FetchPool pool;
  for (int round = 1; round <= 2; ++round) {
    auto handle = pool.Submit(hung.Job(), false, "");
    ASSERT_TRUE(Eventually([&] { return hung.started == round; }));
    handle = {};
    EXPECT_TRUE(Eventually([&] { return hung.ended == round && threads() <= before; }));
  }
}

}  // namespace weft::source::fetch_pool_test
