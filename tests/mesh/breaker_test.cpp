#include "mesh/breaker.h"

#include <future>
#include <latch>

#include "tests/support/expect.h"
#include "tests/support/test_mesh.h"

namespace weft::mesh::breaker_test {
namespace {

using namespace std::chrono_literals;
using namespace test;
using Call = FaultyStore::Call;

class StormBreaker : public testing::TestWithParam<StoreKind>, public TestMesh {
 protected:
  StormBreaker() : TestMesh(GetParam()) {}
  bool Finds() { return Must(mesh.Get(admin_, path_)).has_value(); }
  bool Open() { return mesh.IsWindowOpen(path_); }

  const Viewer admin_ = Viewer::System();
  const Path path_ = P("Shop/Hat");
};
INSTANTIATE_TEST_SUITE_P(, StormBreaker, EachStore(), testing::PrintToStringParamName());

TEST_P(StormBreaker, WindowsDoubleUpToFiveMinutes) {
  for (const Duration window : {2s, 4s, 8s, 16s, 32s, 64s, 128s, 256s, 300s, 300s}) {
    EXPECT_FALSE(Finds());
    clock.Advance(window - 1ns);
    EXPECT_TRUE(Open()) << Seconds(window);
    EXPECT_EQ(Metric("weft_breaker_open_windows"), 1);
    clock.Advance(1ns);
    EXPECT_FALSE(Open()) << Seconds(window);
    EXPECT_EQ(Metric("weft_breaker_open_windows"), 0);
  }
  EXPECT_EQ(Metric("weft_breaker_windows_total"), 10);
  EXPECT_EQ(Metric("weft_breaker_window_seconds_sum"), 1110);
}

TEST_P(StormBreaker, OnlyTheFifthMissWarns) {
  for (int miss = 1; miss <= 7; ++miss) {
    testing::internal::CaptureStderr();
    Finds();
    EXPECT_EQ(testing::internal::GetCapturedStderr().contains("Shop/Hat"), miss == 5) << miss;
    clock.Advance(1h);
  }
}

TEST_P(StormBreaker, FastFailsReachNoStoreAndNeitherCountNorExtend) {
  faulty.ResetCounts();
  Finds();
  EXPECT_EQ(faulty.Calls(Call::kRead), 1);

  clock.Advance(1s);
  EXPECT_FALSE(Must(mesh.Get(admin_, P("shop/HAT"))));
  const Edit keep = [](const StoredNode& stored) { return Draft{stored.node}; };
  EXPECT_EQ(mesh.Update(admin_, path_, keep, {}).error().reason, kNodeNotFound);
  EXPECT_EQ(faulty.Calls(Call::kRead) + faulty.Calls(Call::kBegin), 1);
  EXPECT_EQ(Metric(R"(weft_breaker_fast_fails_total{operation="read"})"), 1);
  EXPECT_EQ(Metric(R"(weft_breaker_fast_fails_total{operation="update"})"), 1);

  clock.Advance(1s);
  EXPECT_FALSE(Open());
  Finds();
  clock.Advance(4s);
  EXPECT_FALSE(Open());
}

TEST_P(StormBreaker, ACreateInThisProcessClosesTheWindowWithoutTheFeed) {
  HoldFeed();
  Finds();
  ASSERT_TRUE(Open());
  EXPECT_EQ(Must(mesh.Put(admin_, {MakeNode("Shop/Hat")}, {})).effect, Effect::kCreated);
  EXPECT_TRUE(Finds());
  EXPECT_EQ(Metric("weft_breaker_resets_total"), 1);
}

TEST_P(StormBreaker, AnImportClosesTheWindow) {
  Finds();
  ASSERT_TRUE(Open());
  Import({MakeNode("Shop/Hat")});
  EXPECT_TRUE(Finds());
}

TEST_P(StormBreaker, AnotherProcessClosesTheWindow) {
  Finds();
  ASSERT_TRUE(Open());
  Must(ImportThrough(*store.OpenAgain(), {MakeNode("SHOP/hat")}));
  EXPECT_TRUE(Eventually([&] { return Finds(); }));
}

TEST_P(StormBreaker, AWriteStartsTheCountAgain) {
  for (int miss = 0; miss < 3; ++miss, clock.Advance(1h)) Finds();
  Import({MakeNode("Shop/Hat")});
  Import({}, {"Shop/Hat"});
  Finds();
  clock.Advance(2s);
  EXPECT_FALSE(Open());
}

TEST_P(StormBreaker, WhatTheIndexListsCanBeReadAlthoughTheFeedLags) {
  HoldFeed();
  Finds();
  Must(ImportThrough(*store, {MakeNode("Shop/Hat")}));
  ASSERT_FALSE(Finds());
  ASSERT_EQ(Must(mesh.Find(admin_, {.anchor = path_})).items.size(), 1);
  EXPECT_TRUE(Finds());
}

TEST_P(StormBreaker, AMissThatRacedWithACreateOpensNoWindow) {
  faulty.AfterNext(Call::kGet, [&] { Import({MakeNode("Shop/Hat")}); });
  EXPECT_FALSE(Finds());
  EXPECT_FALSE(Open());
  EXPECT_TRUE(Finds());
}

TEST_P(StormBreaker, ReadersShareOneProbeOnceAWindowHasPassed) {
  Finds();
  clock.Advance(2s);
  faulty.ResetCounts();
  faulty.Pause(Call::kGet);
  std::latch started(8);
  std::vector<std::future<bool>> readers;
  while (readers.size() < 8) {
    readers.push_back(std::async(std::launch::async, [&] {
      started.arrive_and_wait();
      return Finds();
    }));
  }
  EXPECT_TRUE(Eventually([&] { return faulty.Waiting(Call::kGet) > 0; }));
  faulty.Resume(Call::kGet);
  for (auto& reader : readers) EXPECT_FALSE(reader.get());
  EXPECT_EQ(faulty.Calls(Call::kGet), 1);
  EXPECT_EQ(Metric("weft_breaker_windows_total"), 2);
}

TEST_P(StormBreaker, QueriesRefusalsFailuresAndDeletesOpenNoWindow) {
  Must(mesh.Find(admin_, {.anchor = path_}));
  EXPECT_FALSE(Must(mesh.Get(Viewer::Anonymous(), path_)));
  EXPECT_EQ(mesh.Delete(admin_, path_, {}).error().reason, kNodeNotFound);
  faulty.FailNext(Call::kGet);
  EXPECT_EQ(mesh.Get(admin_, path_).error().reason, kStoreUnavailable);
  EXPECT_FALSE(Open());
  Finds();
  EXPECT_TRUE(Open());
}

TEST_P(StormBreaker, LosingTheFeedClosesEveryWindow) {
  Finds();
  ASSERT_TRUE(Open());
  faulty.FailEverything();
  EXPECT_TRUE(Eventually([&] { return !Open(); }));
  EXPECT_EQ(mesh.Get(admin_, path_).error().reason, kStoreUnavailable);
}

TEST(StormBreakerBound, AMillionAbsentPathsLeaveTheNewestHundredThousand) {
  const ManualClock clock;
  const metrics::Registry metrics;
  Breaker breaker(clock, metrics.For<metrics::BreakerMetrics>());
  const auto nth = [](int n) { return Path::Trusted(std::to_string(n)); };
  const std::function miss = [] { return Breaker::Finding::kMissing; };
  for (int n = 0; n < 1'000'000; ++n) breaker.Guard(nth(n), Breaker::Attempt::kRead, miss);
  EXPECT_EQ(breaker.size(), 100'000);
  EXPECT_FALSE(breaker.IsWindowOpen(nth(899'999)));
  EXPECT_TRUE(breaker.IsWindowOpen(nth(900'000)));
}

}  // namespace
}  // namespace weft::mesh::breaker_test
