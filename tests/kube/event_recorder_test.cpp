#include "kube/event_recorder.h"

#include "resource/sync_source.h"
#include "tests/kube/scripted_transport.h"
#include "tests/support/expect.h"
#include "tests/support/manual_clock.h"

namespace weft::test::event_recorder_test {
namespace {

class Events : public testing::Test {
 protected:
  void Record(const std::string& name, const std::string& reason, const std::string& message = "") {
    recorder_.Record(resource::kSyncSource, {.key = {"shop", name}, .uid = name},
                     {.reason = reason, .message = message});
  }
  // Everything that was sent, once an event of another resource has followed it.
  std::vector<Json> Sent() {
    Record("marker", "Last");
    EXPECT_TRUE(Eventually(
        [&] { return !server_->requests().empty() && server_->requests().back().body.contains("Last"); }));
    std::vector<Json> events;
    for (const auto& request : server_->requests()) events.push_back(Json::parse(request.body));
    events.pop_back();
    return events;
  }

  ManualClock clock_;
  int code_ = 201;
  std::shared_ptr<ScriptedTransport> server_ =
      std::make_shared<ScriptedTransport>([this](const auto&) { return kube::Response{code_, "{}"}; });
  kube::EventRecorder recorder_{kube::Client(server_), "replica", clock_};
};

TEST_F(Events, AFlappingResourceGetsABurstAndThenOneEveryFiveMinutes) {
  for (int i = 0; i < 100; ++i) Record("catalog", "Flap");
  clock_.Advance(std::chrono::minutes(5));
  Record("catalog", "Later");
  Record("catalog", "TooSoon");
  const auto events = Sent();
  ASSERT_EQ(events.size(), 26);
  EXPECT_EQ(events.back()["reason"], "Later");
}

TEST_F(Events, NameAndMessageStayWithinTheServersLimits) {
  Record(std::string(199, 'a') + '-' + std::string(53, 'b'), "Long", std::string(5000, 'x'));
  const Json event = Sent().at(0);
  EXPECT_THAT(kube::TextAt(event, "/metadata/name"), testing::MatchesRegex("a{199}\\.[0-9a-f]{16}"));
  EXPECT_LE(kube::TextAt(event, "/message").size(), 1024);
}

TEST_F(Events, OneThatIsRefusedHoldsUpNoOther) {
  code_ = 403;
  Record("catalog", "Refused");
  EXPECT_EQ(Sent().size(), 1);
}

}  // namespace
}  // namespace weft::test::event_recorder_test
