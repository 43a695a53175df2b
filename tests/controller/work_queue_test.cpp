#include "controller/work_queue.h"

#include <rapidcheck.h>

#include <set>

#include "tests/support/expect.h"

namespace weft::controller::work_queue_test {

using namespace std::chrono_literals;
using resource::Key;

const Key kA{"ns", "a"};
const Key kB{"ns", "b"};
const resource::Retry kRetry{{kIoError, "broken"}};

class WorkQueueTest : public testing::Test {
 protected:
  // Runs the key once, and gives the wait that the answer leaves it with.
  std::optional<Duration> Answer(const resource::Next& next) {
    queue_.Add(kA, now_);
    queue_.Finish(queue_.Take(now_).value().key, next, now_);
    const auto timer = queue_.NextTimer();
    return timer ? std::optional(*timer - now_) : std::nullopt;
  }

  WorkQueue queue_{1};
  Instant now_{1h};
};

TEST_F(WorkQueueTest, KeysComeOutOnceEachInTheOrderOfTheirFirstAdd) {
  EXPECT_TRUE(queue_.Add(kB, now_));
  EXPECT_TRUE(queue_.Add(kA, now_));
  EXPECT_FALSE(queue_.Add(kB, now_ + 1s));
  const auto first = queue_.Take(now_ + 3s).value();
  EXPECT_EQ(first.key, kB);
  EXPECT_EQ(first.waited, 3s);
  EXPECT_EQ(queue_.Take(now_).value().key, kA);
  EXPECT_FALSE(queue_.Take(now_));
}

TEST_F(WorkQueueTest, AKeyAddedWhileItRunsRunsAgainAfterwardsWhateverItAnswers) {
  queue_.Add(kA, now_);
  queue_.Take(now_);
  queue_.Add(kA, now_);
  EXPECT_FALSE(queue_.Take(now_));
  queue_.Finish(kA, resource::Pending{}, now_);
  EXPECT_EQ(queue_.activity(), (Activity{.queued = 1, .finished = 1}));
}

TEST_F(WorkQueueTest, ATimerQueuesItsKeyWhenDueAndNotBefore) {
  Answer(resource::RunAfter{1min});
  EXPECT_TRUE(queue_.activity().idle());
  EXPECT_EQ(queue_.AddDue(now_ + 59s), 0U);
  EXPECT_EQ(queue_.AddDue(now_ + 1min), 1U);
  EXPECT_EQ(queue_.Take(now_ + 1min).value().key, kA);
}

TEST_F(WorkQueueTest, TheLatestAnswerReplacesTheTimer) {
  EXPECT_EQ(Answer(resource::RunAfter{1s}), 1s);
  EXPECT_EQ(Answer(resource::RunAfter{1h}), 1h);
  EXPECT_EQ(Answer(resource::Stalled{kRetry.error}), std::nullopt);
}

TEST_F(WorkQueueTest, BackoffDoublesUpToItsCapWithJitter) {
  std::set<Duration> at_the_cap;
  Duration nominal = kFirstBackoff;
  for (int failure = 0; failure < 100; ++failure, nominal = std::min(nominal * 2, kLongestBackoff)) {
    const Duration wait = Answer(kRetry).value();
    EXPECT_LE(wait, nominal);
    EXPECT_GE(wait, nominal * 4 / 5);
    if (nominal == kLongestBackoff) at_the_cap.insert(wait);
  }
  EXPECT_GT(at_the_cap.size(), 50U);
}

TEST_F(WorkQueueTest, PendingKeepsTheBackoffAndSuccessResetsIt) {
  Answer(kRetry);
  EXPECT_EQ(Answer(resource::Pending{}), std::nullopt);
  EXPECT_EQ(queue_.activity().pending, 1U);
  EXPECT_GT(Answer(kRetry), kFirstBackoff);
  EXPECT_EQ(queue_.activity().pending, 0U);
  Answer(resource::RunAfter{1min});
  EXPECT_LE(Answer(kRetry), kFirstBackoff);
}

TEST_F(WorkQueueTest, LoadGivesTheAgesOfWhatRuns) {
  queue_.Add(kA, now_);
  queue_.Add(kB, now_);
  queue_.Take(now_);
  queue_.Take(now_ + 2s);
  EXPECT_EQ(queue_.Load(now_ + 5s).longest_running, 5s);
  EXPECT_EQ(queue_.Load(now_ + 5s).all_running, 8s);
}

TEST(WorkQueueProperty, NoKeyRunsTwiceAtOnceAndNoAddIsLost) {
  EXPECT_TRUE(rc::check([](const std::vector<std::pair<std::uint8_t, std::uint8_t>>& steps) {
    const std::vector<resource::Next> answers = {resource::Done{}, resource::Pending{}, kRetry,
                                                 resource::RunAfter{2s}};
    WorkQueue queue(1);
    Instant now;
    std::set<Key> running;
    std::set<Key> owed;
    const auto take = [&] {
      const auto item = queue.Take(now);
      if (item) RC_ASSERT(running.insert(item->key).second);
      if (item) owed.erase(item->key);
      return item.has_value();
    };
    for (const auto& [step, choice] : steps) {
      const Key key{"ns", std::to_string(choice % 3)};
      queue.AddDue(now += 300ms);
      if (step % 3 == 0) {
        queue.Add(key, now);
        owed.insert(key);
      } else if (step % 3 == 1) {
        take();
      } else if (running.erase(key) > 0) {
        queue.Finish(key, answers[step % answers.size()], now);
      }
      RC_ASSERT(queue.activity().running == running.size());
    }
    for (const Key& key : std::exchange(running, {})) queue.Finish(key, resource::Done{}, now);
    while (take()) {
    }
    RC_ASSERT(owed.empty());
  }));
}

}  // namespace weft::controller::work_queue_test
