#include "controller/loop.h"

#include <atomic>
#include <latch>

#include "base/pause.h"
#include "tests/support/expect.h"
#include "tests/support/manual_clock.h"

namespace weft::controller::loop_test {

using namespace std::chrono_literals;
using resource::Key;
using resource::Next;
using test::Eventually;
using testing::HasSubstr;

class Scripted final : public resource::Reconciler {
 public:
  using Script = std::function<Next(const Key&, const std::stop_token&)>;
  explicit Scripted(Script script) : script_(std::move(script)) {}
  Next Reconcile(const Key& key, std::stop_token stop) override { return script_(key, stop); }

 private:
  Script script_;
};

class LoopTest : public testing::Test {
 protected:
  bool RestsAfter(std::uint64_t reconciles) {
    return Eventually([&] { return loop_.activity().idle() && loop_.activity().finished == reconciles; });
  }

  test::ManualClock clock_;
  metrics::Registry metrics_;
  Loop loop_{"test", 4, clock_, metrics_.For<metrics::LoopMetrics>()};
};

TEST_F(LoopTest, KeysWokenBeforeTheStartWaitForIt) {
  loop_.Waker()({"ns", "a"});
  loop_.Waker()({"ns", "a"});
  EXPECT_EQ(loop_.activity(), Activity{.queued = 1});
  EXPECT_THAT(metrics_.Scrape(), HasSubstr("workqueue_depth{controller=\"test\",name=\"test\"} 1\n"));

  Scripted reconciler([](auto&&...) { return resource::RunAfter{1h}; });
  const auto workers = loop_.Start(reconciler);
  EXPECT_TRUE(RestsAfter(1));
  EXPECT_THAT(metrics_.Scrape(),
              HasSubstr("reconcile_total{controller=\"test\",result=\"requeue_after\"} 1\n"));
}

TEST_F(LoopTest, EveryWorkerTakesAKey) {
  std::latch all_running(4);
  Scripted reconciler([&](auto&&...) {
    all_running.arrive_and_wait();
    return resource::Done{};
  });
  const auto workers = loop_.Start(reconciler);
  for (const char* name : {"a", "b", "c", "d"}) loop_.Wake({"ns", name});
  EXPECT_TRUE(RestsAfter(4));
}

TEST_F(LoopTest, AKeyThatWakesItselfNeverOverlapsItself) {
  std::atomic<int> inside = 0;
  std::atomic<int> runs = 0;
  Scripted reconciler([&](const Key& key, auto&&) {
    EXPECT_EQ(++inside, 1);
    if (++runs < 200) loop_.Wake(key);
    std::this_thread::yield();
    --inside;
    return resource::Done{};
  });
  const auto workers = loop_.Start(reconciler);
  loop_.Wake({"ns", "a"});
  EXPECT_TRUE(RestsAfter(200));
}

TEST_F(LoopTest, AnExceptionIsRetriedAfterTheBackoff) {
  std::atomic<int> runs = 0;
  Scripted reconciler([&](auto&&...) {
    if (++runs == 1) throw std::out_of_range("no such element");
    return resource::Done{};
  });
  const auto workers = loop_.Start(reconciler);
  loop_.Wake({"ns", "a"});
  ASSERT_TRUE(RestsAfter(1));
  EXPECT_THAT(metrics_.Scrape(),
              testing::AllOf(HasSubstr("reconcile_panics_total{controller=\"test\"} 1\n"),
                             HasSubstr("reconcile_errors_total{controller=\"test\"} 1\n")));
  clock_.Advance(kFirstBackoff);
  EXPECT_TRUE(RestsAfter(2));
}

TEST_F(LoopTest, StoppingReachesAReconcileAndLeavesTheQueueForTheNextStart) {
  Scripted hanging([](const Key&, const std::stop_token& stop) {
    EXPECT_FALSE(Pause(1h, stop));
    return resource::Retry{{kCancelled, "stopped"}};
  });
  {
    const auto workers = loop_.Start(hanging);
    for (const char* name : {"a", "b", "c", "d", "e"}) loop_.Wake({"ns", name});
    ASSERT_TRUE(Eventually([&] { return loop_.activity().running == 4; }));
    clock_.Advance(7s);
    EXPECT_THAT(metrics_.Scrape(), HasSubstr("processor_seconds{controller=\"test\",name=\"test\"} 7\n"));
  }
  EXPECT_EQ(loop_.activity(), (Activity{.queued = 1, .finished = 4}));
  EXPECT_THAT(metrics_.Scrape(), HasSubstr("reconcile_errors_total{controller=\"test\"} 0\n"));
}

}  // namespace weft::controller::loop_test
