#include "api/http_server.h"

#include <fmt/format.h>
#include <httplib.h>

#include <list>

#include "base/pause.h"
#include "tests/support/certificate.h"
#include "tests/support/expect.h"
#include "tests/support/generators.h"
#include "tests/support/process.h"
#include "tests/support/raw_client.h"
#include "tests/support/workspace.h"

namespace weft::api::http_server_test {
namespace {

using namespace test;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Serving : public testing::Test {
 protected:
  Serving() { Start({}); }

  void Start(ServerOptions options) {
    options.address = "127.0.0.1:0";
    options.max_body_bytes = 100'000;
    options.on_refusal = [this](int, Reason) { ++refusals_; };
    server_ =
        Must(HttpServer::Start(std::move(options), [this](const Request& request) { return Echo(request); }));
  }

  Response Echo(const Request& request) {
    if (request.path == "/throw") throw std::runtime_error("a private detail");
    if (request.path == "/large") return {.body = std::string(32 << 20, 'x')};
    if (request.path == "/stream") {
      return {.content_type = "text/event-stream",
              .stream = [this, stop = request.stop](const SendPart& send) {
                send("first");
                Pause(std::chrono::hours(1), stop);
                ++streams_ended_;
              }};
    }
    return {.content_type = "text/plain",
            .body = fmt::format("[{}|{}|{}|{}|{}]", request.method, request.path,
                                request.Parameter("q").value_or(""), request.Header("x-token").value_or(""),
                                request.body)};
  }

  RawClient Connect(std::string_view bytes = {}) { return RawClient(server_->port(), bytes); }
  std::string Ask(std::string_view bytes = "GET / HTTP/1.1\r\n\r\n") {
    return Connect(bytes).ReadThrough("]");
  }

  std::atomic<int> refusals_ = 0;
  std::atomic<int> streams_ended_ = 0;
  std::unique_ptr<HttpServer> server_;
};

TEST_F(Serving, ARequestReachesTheHandlerAsItWasMeant) {
  EXPECT_THAT(
      Ask("PATCH /a%20b+%2541?x&q=n:>=1+%26 HTTP/1.1\r\nX-Token: 100%41\r\nContent-Length: 2\r\n\r\n{}"),
      HasSubstr("[PATCH|/a b+%41|n:>=1 &|100%41|{}]"));
}

TEST_F(Serving, NoHeaderMakesTheLibraryReinterpretABodyOrAnAnswer) {
  for (const auto* header :
       {"Content-Type: application/x-www-form-urlencoded", "Content-Type: multipart/form-data; boundary=x",
        "Range: bytes=0-1", "Accept-Encoding: br, gzip", "Expect: 100-continue"}) {
    EXPECT_THAT(Ask(fmt::format("PUT / HTTP/1.1\r\n{}\r\nContent-Length: 3\r\n\r\na=b", header)),
                AllOf(HasSubstr("200 OK"), HasSubstr("[PUT|/|||a=b]")))
        << header;
  }
}

TEST_F(Serving, OneConnectionCarriesManyRequestsWithAndWithoutBodies) {
  RawClient client =
      Connect(Repeated("POST /a HTTP/1.1\r\n\r\n"
                       "GET /b HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n1\r\ny\r\n0\r\n\r\n"
                       "HEAD /c HTTP/1.1\r\n\r\n",
                       50));
  for (int round = 0; round < 50; ++round) {
    ASSERT_THAT(client.ReadThrough("]"), HasSubstr("[POST|/a|||]"));
    ASSERT_THAT(client.ReadThrough("]"), HasSubstr("[GET|/b|||xy]"));
  }
}

TEST_F(Serving, AClientThatExpects100GetsIt) {
  RawClient client = Connect("PUT / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n");
  EXPECT_THAT(client.ReadThrough("\r\n\r\n"), HasSubstr("100 Continue"));
  client.Send("x");
  EXPECT_THAT(client.ReadThrough("]"), HasSubstr("|x]"));
}

TEST_F(Serving, WhatIsOversizedOrMalformedIsRefusedWithItsCauseAndEndsTheConnection) {
  const std::string put = "PUT / HTTP/1.1\r\n";
  const std::string chunked = put + "Transfer-Encoding: chunked\r\n\r\n";
  const std::string bomb = Sh({"gzip"}, std::string(8'000'000, ' '));
  const struct {
    std::string request, status, cause;
  } cases[] = {
      {put + "Expect: 100-continue\r\nContent-Length: 100001\r\n\r\n", "413", "longer than 100000 bytes"},
      {put + "Content-Length: 3000000\r\n\r\n" + std::string(3'000'000, 'x'), "413", "longer than"},
      {put + "Content-Length: 99999999999999999999999\r\n\r\n", "413", "longer than"},
      {chunked + Repeated("400\r\n" + std::string(1024, 'x') + "\r\n", 100), "413", "longer than"},
      {chunked + std::string(400'000, '0'), "4", "the body"},
      {put + fmt::format("Content-Encoding: gzip\r\nContent-Length: {}\r\n\r\n", bomb.size()) + bomb, "413",
       "longer than"},
      {put + "Content-Encoding: gzip\r\nContent-Length: 4\r\n\r\nnope", "400", "compression"},
      {chunked + "zz\r\n", "400", "chunks"},
      {put + "Content-Length: -1\r\n\r\n", "400", "Content-Length"},
      {put + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", "400", "one Content-Length"},
      {"GET /" + std::string(9000, 'a') + " HTTP/1.1\r\n\r\n", "414", "URL is longer"},
      {"GET /" + std::string(200'000, 'a'), "414", "URL is longer"},
      {put + Repeated("X-Filler: " + std::string(1000, 'x') + "\r\n", 70), "431", "headers are longer"},
      {"GET /a b HTTP/1.1\r\n\r\n", "400", "%20"},
      {"GET /50% HTTP/1.1\r\n\r\n", "400", "%25"},
      {"GET / HTTP/1.1\r\nRange: nonsense\r\n\r\n", "400", "malformed"},
  };
  for (const auto& [request, status, cause] : cases) {
    EXPECT_THAT(Connect(request).ReadToEnd(),
                AllOf(StartsWith("HTTP/1.1 " + status), HasSubstr("problem+json"),
                      HasSubstr("Connection: close"), HasSubstr(cause)))
        << request.substr(0, 80);
  }
  EXPECT_EQ(refusals_, std::size(cases));
  EXPECT_THAT(Ask(put + "Content-Length: 100000\r\n\r\n" + std::string(100'000, 'x')),
              StartsWith("HTTP/1.1 200"));
}

TEST_F(Serving, AnExceptionIs500AndItsTextStaysInside) {
  EXPECT_THAT(Connect("GET /throw HTTP/1.1\r\n\r\n").ReadThrough("}"),
              AllOf(StartsWith("HTTP/1.1 500"), testing::Not(HasSubstr("private"))));
}

TEST_F(Serving, SlowAndIdleClientsGiveWayToNewOnesAndStreamsDoNot) {
  Start({.max_connections = 8});
  RawClient stream = Connect("GET /stream HTTP/1.1\r\n\r\n");
  stream.ReadThrough("first");
  std::list<RawClient> stuck;
  for (int round = 0; round < 5; ++round) {
    for (const auto* start : {"", "GET / HT", "PUT / HTTP/1.1\r\nContent-Length: 9\r\n\r\nx"})
      stuck.push_back(Connect(start));
    EXPECT_THAT(Ask(), StartsWith("HTTP/1.1 200"));
  }
  EXPECT_EQ(stuck.front().ReadToEnd(), "");
  EXPECT_EQ(streams_ended_, 0);
}

TEST_F(Serving, AStreamEndsWhenItsClientLeaves) {
  EXPECT_THAT(Connect("GET /stream HTTP/1.1\r\n\r\n").ReadThrough("first"), HasSubstr("text/event-stream"));
  EXPECT_TRUE(Eventually([&] { return streams_ended_ == 1; }));
}

TEST_F(Serving, StoppingWaitsForNoClient) {
  RawClient idle = Connect("GET / HTTP/1.1\r\n\r\n");
  RawClient deaf = Connect("GET /large HTTP/1.1\r\n\r\n");
  RawClient stream = Connect("GET /stream HTTP/1.1\r\n\r\n");
  idle.ReadThrough("]");
  deaf.ReadThrough("200 OK");
  stream.ReadThrough("first");
  server_.reset();
  EXPECT_EQ(idle.ReadToEnd(), "");
  EXPECT_THAT(stream.ReadToEnd(), testing::EndsWith("0\r\n\r\n"));
}

TEST_F(Serving, AnAddressThatCannotBeUsedIsAnError) {
  const auto failure = [](const std::string& address) { return Failure(HttpServer::Start({address}, {})); };
  EXPECT_THAT(failure(fmt::format("127.0.0.1:{}", server_->port())), HasSubstr("Address already in use"));
  for (const auto* address : {"8080", "127.0.0.1", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:80x"}) {
    EXPECT_THAT(failure(address), HasSubstr("HOST:PORT")) << address;
  }
}

TEST_F(Serving, TlsFollowsItsFilesAndKeepsTheOldPairUntilTheNewIsWhole) {
  const Workspace folder;
  for (const std::string name : {"old", "new"}) {
    test::MakeCertificate("/CN=" + name, folder / (name + ".crt"), folder / (name + ".key"));
  }
  const auto install = [&](const std::string& file) {
    const std::string target = folder / ("tls" + file.substr(3));
    std::filesystem::copy_file(folder / file, target, std::filesystem::copy_options::overwrite_existing);
    std::filesystem::last_write_time(target,
                                     std::filesystem::file_time_type(std::chrono::hours(file.front())));
  };
  const auto trusting = [&](const std::string& authority) {
    httplib::SSLClient client("127.0.0.1", server_->port());
    client.set_ca_cert_path(folder / authority);
    client.set_read_timeout(60);
    const std::string body(90'000, 'x');
    const auto answer = client.Put("/", body, "text/plain");
    return answer && answer->body.contains(body);
  };
  install("old.crt");
  install("new.key");
  const ServerOptions options{"127.0.0.1:0", folder / "tls.crt", folder / "tls.key"};
  EXPECT_THAT(Failure(HttpServer::Start(options, {})), HasSubstr("tls.key as the TLS key"));

  install("old.key");
  Start(options);
  const RawClient silent = Connect();
  EXPECT_TRUE(trusting("old.crt"));
  EXPECT_THAT(Ask(), testing::Not(HasSubstr("200")));
  install("new.crt");
  EXPECT_TRUE(trusting("old.crt"));
  install("new.key");
  EXPECT_TRUE(trusting("new.crt"));
  EXPECT_FALSE(trusting("old.crt"));
}

}  // namespace
}  // namespace weft::api::http_server_test
