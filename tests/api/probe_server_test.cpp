#include "api/probe_server.h"

#include <httplib.h>

#include <atomic>

#include "tests/support/expect.h"
#include "tests/support/faulty_store.h"
#include "tests/support/stores.h"

namespace weft::api::probe_server_test {

using testing::HasSubstr;
using testing::StartsWith;

class ProbeServerTest : public testing::Test {
 protected:
  std::string Get(const std::string& path) const {
    const auto answer = httplib::Client("127.0.0.1", server_->port()).Get(path);
    return answer ? std::to_string(answer->status) + " " + answer->body : "no answer";
  }

  metrics::Registry metrics_;
  test::TestStore real_;
  test::FaultyStore store_{*real_};
  std::atomic<bool> started_ = true;
  std::unique_ptr<HttpServer> server_ =
      test::Must(StartProbeServer("127.0.0.1:0", metrics_, store_, [this]() -> Result<> {
        if (!started_) return Fail(kTimeout, "still listing");
        return {};
      }));
};

TEST_F(ProbeServerTest, AStoreThatIsDownFailsReadinessAlone) {
  EXPECT_EQ(Get("/readyz"), "200 ok\n");
  store_.FailEverything();
  EXPECT_EQ(Get("/readyz"), "503 the store does not answer\n");
  EXPECT_EQ(Get("/healthz"), "200 ok\n");
  EXPECT_THAT(Get("/metrics"), HasSubstr("\nweft_build_info{"));
  store_.Heal();
  EXPECT_EQ(Get("/readyz"), "200 ok\n");
}

TEST_F(ProbeServerTest, AStoreThatHangsHoldsUpNoOtherProbe) {
  constexpr auto kRead = test::FaultyStore::Call::kRead;
  store_.Pause(kRead);
  const std::jthread waiting([this] { Get("/readyz"); });
  EXPECT_TRUE(test::Eventually([&] { return store_.Waiting(kRead) == 1; }));
  EXPECT_EQ(Get("/healthz"), "200 ok\n");
  store_.Resume(kRead);
}

TEST_F(ProbeServerTest, ReadinessSaysWhatIsAwaited) {
  started_ = false;
  EXPECT_EQ(Get("/readyz"), "503 still listing\n");
}

TEST_F(ProbeServerTest, AnotherPathIsToldWhatIsHere) {
  EXPECT_THAT(Get("/api/v1/query"), StartsWith("404 this port serves /metrics"));
}

}  // namespace weft::api::probe_server_test
