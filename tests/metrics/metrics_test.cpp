#include "metrics/metrics.h"

#include <thread>
#include <vector>

#include "base/text.h"
#include "resource/instance_action.h"
#include "resource/sync_source_status.h"
#include "tests/support/expect.h"

namespace weft::metrics::metrics_test {

using testing::ElementsAre;
using testing::EndsWith;

constexpr Source kCatalog{"shop", "catalog"};

class MetricsTest : public testing::Test {
 protected:
  // The samples whose line holds the text.
  std::vector<std::string> Series(std::string_view text) const {
    const std::string scrape = registry_.Scrape();
    std::vector<std::string> found;
    for (const std::string_view line : Split(scrape, '\n')) {
      if (!line.starts_with('#') && line.contains(text)) found.emplace_back(line);
    }
    return found;
  }

  Registry registry_{"1.2.3"};
  ImportMetrics imports_ = registry_.For<ImportMetrics>();
};

TEST_F(MetricsTest, ReadyIsOneSeriesWhateverItsReasonHasBeen) {
  imports_.SetStanding(kCatalog, {.ready = false, .reason = "Timeout"});
  imports_.SetStanding(kCatalog, {.ready = true, .reason = "Imported"});
  EXPECT_THAT(
      Series("weft_source_ready"),
      ElementsAre(R"(weft_source_ready{source_namespace="shop",source="catalog",reason="Imported"} 1)"));
}

TEST_F(MetricsTest, DeepStagesShareASeriesAndAShallowerPlanDropsThem) {
  const std::vector<std::int64_t> deep(100, 2);
  imports_.SetStanding(kCatalog, {.stages = deep});
  EXPECT_THAT(Series("weft_import_stages"), ElementsAre(EndsWith("} 100")));
  EXPECT_THAT(Series("stage=\"8"), ElementsAre(EndsWith("stage=\"8+\"} 184")));

  const std::vector<std::int64_t> shallow = {3, 4};
  imports_.SetStanding(kCatalog, {.stages = shallow});
  imports_.SetStanding(kCatalog, {});
  EXPECT_THAT(Series("stage="), ElementsAre(EndsWith("stage=\"0\"} 3"), EndsWith("stage=\"1\"} 4")));
}

TEST_F(MetricsTest, EveryOutcomeStartsAtZeroAndIsCounted) {
  imports_.SetStanding(kCatalog, {});
  for (const std::string& outcome : AllNames<resource::Outcome>()) {
    EXPECT_THAT(Series("outcome=\"" + outcome + '"'), ElementsAre(EndsWith("} 0")));
    imports_.CountPass(kCatalog, {.outcome = outcome, .created = 2});
    EXPECT_THAT(Series("outcome=\"" + outcome + '"'), ElementsAre(EndsWith("} 1")));
  }
  EXPECT_THAT(Series("result=\"created\""), ElementsAre(EndsWith("} 10")));
}

TEST_F(MetricsTest, EveryVerbStartsAtZero) {
  for (const std::string& verb : AllNames<resource::Verb>()) {
    EXPECT_THAT(Series("weft_actions_total{action=\"" + verb + "\",phase=\"Failed\""),
                ElementsAre(EndsWith("} 0")));
  }
}

TEST_F(MetricsTest, OnlyAPassThatAdvancesTheBaselineIsASuccess) {
  imports_.CountPass(kCatalog, {.outcome = "Failed"});
  EXPECT_THAT(Series("last_success"), ElementsAre(EndsWith("} 0")));
  imports_.CountPass(kCatalog, {.outcome = "Unchanged", .baseline_advanced = true});
  EXPECT_THAT(Series("last_success"), ElementsAre(testing::ContainsRegex("} [0-9]{10}$")));
  EXPECT_THAT(Series("decision="), ElementsAre(EndsWith("\"advanced\"} 1"), EndsWith("\"held\"} 1")));
}

TEST_F(MetricsTest, AThousandSourcesHaveAtMost32SeriesEachWhichGoWithThem) {
  const auto without_sources = Series("").size();
  const std::vector<std::int64_t> stages(100, 1000);
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < 1000; ++i) {
      imports_.SetStanding({"shop", std::to_string(i)}, {.reason = std::to_string(round), .stages = stages});
      imports_.CountPass({"shop", std::to_string(i)}, {.outcome = "Imported", .created = 100'000});
    }
  }
  EXPECT_EQ(Series("").size(), without_sources + 32'000);
  for (int i = 0; i < 1000; ++i) imports_.Forget({"shop", std::to_string(i)});
  EXPECT_EQ(Series("").size(), without_sources);
}

TEST_F(MetricsTest, OpenWindowsAreReadAtEachScrapeWhileTheHandleLives) {
  int reads = 0;
  auto handle = registry_.For<BreakerMetrics>().ReportOpenWindows([&] { return ++reads; });
  EXPECT_THAT(Series("open_windows"), ElementsAre("weft_breaker_open_windows 1"));
  EXPECT_THAT(Series("open_windows"), ElementsAre("weft_breaker_open_windows 2"));
  handle.reset();
  Series("");
  EXPECT_EQ(reads, 2);
}

TEST_F(MetricsTest, ActiveActionsGoUpAndDown) {
  registry_.For<ActionMetrics>().AddActive("Roll", "Running", 3);
  registry_.For<ActionMetrics>().AddActive("Roll", "Running", -1);
  EXPECT_THAT(Series(R"(active{action="Roll",phase="Running")"), ElementsAre(EndsWith("} 2")));
}

TEST_F(MetricsTest, TheProcessReportsItsVersionAndResources) {
  EXPECT_THAT(Series("weft_build_info"), ElementsAre("weft_build_info{version=\"1.2.3\"} 1"));
  EXPECT_THAT(Series("process_"),
              testing::AllOf(testing::SizeIs(7), testing::Each(testing::Not(EndsWith(" 0")))));
}

TEST_F(MetricsTest, NoCountIsLostToOtherThreadsOrScrapes) {
  {
    std::vector<std::jthread> threads;
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([this] {
        for (int n = 0; n < 250; ++n) {
          registry_.For<RefusalMetrics>().Count(Operation::kApi, "Forbidden");
          imports_.CountPass(kCatalog, {.type_probes = 1});
          if (n % 50 == 0) Series("");
        }
      });
    }
  }
  EXPECT_THAT(Series("weft_refusals_total"),
              ElementsAre(EndsWith("{operation=\"api\",reason=\"Forbidden\"} 1000")));
  EXPECT_THAT(Series("type_probes"), ElementsAre(EndsWith("} 1000")));
}

}  // namespace weft::metrics::metrics_test
