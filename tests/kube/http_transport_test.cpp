#include "kube/http_transport.h"

#include <httplib.h>

#include <atomic>
#include <thread>

#include "tests/support/certificate.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/workspace.h"

namespace weft::test::http_transport_test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using namespace std::chrono_literals;

class HttpTransport : public testing::Test {
 protected:
  HttpTransport() {
    MakeCertificate("server");
    server_.emplace((folder_ / "server.crt").c_str(), (folder_ / "server.key").c_str());
    server_->new_task_queue = [] { return new httplib::ThreadPool(3); };
    server_->set_keep_alive_max_count(100);
    server_->Get("/who", [this](const httplib::Request& request, httplib::Response& response) {
      ++asked_;
      response.body = request.get_header_value("Authorization");
    });
    server_->Get("/port", [](const auto& request, auto& response) {
      response.body = std::to_string(request.remote_port);
    });
    server_->Get("/busy", [](const auto&, httplib::Response& response) {
      response.status = 429;
      response.set_header("Retry-After", "7");
    });
    server_->Get("/endless", [this](const auto&, httplib::Response& response) {
      response.set_chunked_content_provider("text/plain", [this](std::size_t, httplib::DataSink& sink) {
        ++asked_;
        return sink.write("x", 1);
      });
    });
    config_ = {.origin = "https://127.0.0.1:" + std::to_string(server_->bind_to_any_port("127.0.0.1")),
               .ca = Must(ReadFile(folder_ / "server.crt")),
               .server_name = "127.0.0.1",
               .token = "secret"};
    listener_ = std::jthread([this] { server_->listen_after_bind(); });
    EXPECT_TRUE(Eventually([&] { return server_->is_running(); }));
  }
  void TearDown() override { server_->stop(); }

  std::string MakeCertificate(const std::string& name) {
    test::MakeCertificate("/CN=" + name, folder_ / (name + ".crt"), folder_ / (name + ".key"),
                          {"-addext", "subjectAltName=IP:127.0.0.1,DNS:api.example"});
    return Must(ReadFile(folder_ / (name + ".crt")));
  }
  Result<std::shared_ptr<kube::Transport>> Open() {
    return kube::OpenTransport(config_, metrics_.For<metrics::KubeMetrics>());
  }
  Result<kube::Response> Get(const std::string& target) { return Must(Open())->Send({"GET", target}, {}); }

  Workspace folder_;
  metrics::Registry metrics_;
  kube::Config config_;
  std::atomic<int> asked_ = 0;
  std::optional<httplib::SSLServer> server_;
  std::jthread listener_;
};

TEST_F(HttpTransport, SendsTheTokenOnlyToAServerThatItsAuthorityVouchesFor) {
  EXPECT_EQ(Must(Get("/who")).body, "Bearer secret");
  config_.server_name = "api.example";
  EXPECT_TRUE(Get("/who"));
  ASSERT_EQ(asked_, 2);

  config_.server_name = "other.example";
  EXPECT_THAT(Failure(Get("/who")), HasSubstr("hostname mismatch"));
  config_.server_name = "127.0.0.2";
  EXPECT_THAT(Failure(Get("/who")), HasSubstr("IP address mismatch"));
  config_.server_name = "127.0.0.1";
  for (const std::string& authority : {MakeCertificate("other"), std::string()}) {
    config_.ca = authority;
    EXPECT_THAT(Failure(Get("/who")), HasSubstr("its certificate was refused"));
  }
  EXPECT_EQ(asked_, 2);

  config_.skip_verification = true;
  EXPECT_TRUE(Get("/who"));
}

TEST_F(HttpTransport, RefusesUnusableCertificatesAtOnce) {
  config_.certificate = MakeCertificate("client");
  config_.key = Must(ReadFile(folder_ / "server.key"));
  EXPECT_THAT(Failure(Open()), HasSubstr("does not belong"));
  config_.key = Must(ReadFile(folder_ / "client.key"));
  EXPECT_TRUE(Open());
  config_.ca = "junk";
  EXPECT_THAT(Failure(Open()), HasSubstr("authority is not PEM"));
}

TEST_F(HttpTransport, KeepsItsConnectionAndReadsTheTokenFileEachTime) {
  config_.token_file = folder_ / "token";
  const auto transport = Must(Open());
  folder_.Write({{"token", "first\n"}});
  const std::string port = Must(transport->Send({"GET", "/port"}, {})).body;
  EXPECT_EQ(Must(transport->Send({"GET", "/who"}, {})).body, "Bearer first");
  folder_.Write({{"token", "second"}});
  EXPECT_EQ(Must(transport->Send({"GET", "/who"}, {})).body, "Bearer second");
  EXPECT_EQ(Must(transport->Send({"GET", "/port"}, {})).body, port);
  EXPECT_NE(Must(Get("/port")).body, port);
}

TEST_F(HttpTransport, ReportsRetryAfterAndCountsTheRequest) {
  EXPECT_EQ(Must(Get("/busy")).retry_after, 7s);
  EXPECT_THAT(metrics_.Scrape(), testing::ContainsRegex("rest_client_requests_total.code=\"429\".* 1"));
}

TEST_F(HttpTransport, TheDeadlineEndsAnAnswerThatKeepsComing) {
  const kube::Request request{
      .method = "GET", .target = "/endless", .timeout = 50ms, .receive = [](auto) { return true; }};
  EXPECT_THAT(Failure(Must(Open())->Send(request, {})), HasSubstr("no answer within"));
}

TEST_F(HttpTransport, StoppingEndsAHandshakeThatIsNeverAnswered) {
  httplib::Server silent;
  config_.origin = "https://127.0.0.1:" + std::to_string(silent.bind_to_any_port("127.0.0.1"));
  const auto transport = Must(Open());
  EXPECT_THAT(Failure(transport->Send({.method = "GET", .target = "/", .timeout = 20ms}, {})),
              HasSubstr("no answer within"));
  std::string failure;
  {
    const std::jthread caller([&](std::stop_token stop) {
      failure = Failure(transport->Send({.method = "GET", .target = "/", .timeout = 1h}, stop));
    });
  }
  EXPECT_THAT(failure, StartsWith("Cancelled"));
}

TEST_F(HttpTransport, AConnectionThatWasCutIsNotUsedAgain) {
  const auto transport = Must(Open());
  std::stop_source stop;
  const kube::Request request{
      .method = "GET", .target = "/endless", .receive = [&](auto) { return stop.request_stop() || true; }};
  EXPECT_THAT(Failure(transport->Send(request, stop.get_token())), StartsWith("Cancelled"));
  EXPECT_EQ(Must(transport->Send({"GET", "/who"}, {})).body, "Bearer secret");
}

}  // namespace
}  // namespace weft::test::http_transport_test
