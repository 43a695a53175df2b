#include "kube/http_transport.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <httplib.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <charconv>
#include <csignal>
#include <mutex>
#include <thread>
#include <vector>

#include "base/file.h"
#include "base/pause.h"
#include "base/text.h"
#include "base/time_text.h"
#include "kube/tls.h"

namespace weft::kube {
namespace {

constexpr std::size_t kMaxIdleConnections = 8;
constexpr std::size_t kMaxAnswerBytes = std::size_t{128} << 20;

std::optional<Duration> RetryAfter(const httplib::Response& response) {
  const std::string text = response.get_header_value("Retry-After");
  unsigned seconds = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), seconds).ec != std::errc()) return std::nullopt;
  return std::chrono::seconds(seconds);
}

// Keeps a quiet watch open through NAT, and ends one whose server vanished within a minute.
void ProbeWhenQuiet(int socket) {
  const auto set = [&](int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
  };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 30);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 5);
  set(IPPROTO_TCP, TCP_KEEPCNT, 3);
}

// One socket, for one exchange at a time.
class Connection {
 public:
  static Result<std::unique_ptr<Connection>> Open(const Config& config) {
    auto connection = std::make_unique<Connection>(config.origin);
    if (SSL_CTX* tls = connection->client_.ssl_context()) {
      connection->client_.enable_server_certificate_verification(false);  // ConfigureTls does it.
      if (const auto ready = ConfigureTls(*tls, config, connection->rejection_); !ready) return Fail(ready);
    }
    return connection;
  }

  explicit Connection(const std::string& origin) : client_(origin) {
    client_.set_keep_alive(true);
    client_.set_tcp_nodelay(true);
    client_.set_url_encode(false);
    client_.set_connection_timeout(std::chrono::seconds(10));
    client_.set_socket_options([this](int socket) { Adopt(socket); });
  }

  // Whether the server has said nothing since the last exchange. It would only be to close the connection.
  [[nodiscard]] bool Reusable() {
    const std::scoped_lock lock(mutex_);
    pollfd news{.fd = socket_.get(), .events = POLLIN};
    return !cut_ && poll(&news, 1, 0) == 0;
  }

  Result<Response> Exchange(httplib::Request& http, const Request& request, std::stop_token stop) {
    Response response;
    httplib::Response head;
    bool declined = false;
    http.content_receiver = [&](const char* data, std::size_t size, std::uint64_t, std::uint64_t) {
      if (request.receive && head.status == 200) {
        declined = !request.receive({data, size});
        return !declined;
      }
      response.body.append(data, size);
      return response.body.size() <= kMaxAnswerBytes;
    };
    const httplib::Error error = SendWithin(request.timeout, http, head, stop);
    if (error != httplib::Error::Success && !declined) {
      if (stop.stop_requested()) return Fail(kCancelled, "stopped");
      return Fail(kUnavailable, Explain(error, request.timeout));
    }
    response.code = head.status;
    response.retry_after = RetryAfter(head);
    return response;
  }

 private:
  httplib::Error SendWithin(Duration timeout, httplib::Request& http, httplib::Response& head,
                            std::stop_token stop) {
    // httplib's timeouts start again with each byte, so the deadline is ours.
    client_.set_read_timeout(timeout + std::chrono::seconds(1));
    client_.set_write_timeout(timeout + std::chrono::seconds(1));
    const std::stop_callback on_stop(stop, [this] { Cut(); });
    const std::jthread deadline([&](std::stop_token answered) {
      if (Pause(timeout, answered)) Cut();
    });
    auto error = httplib::Error::Unknown;
    return client_.send(http, head, error) ? httplib::Error::Success : error;
  }

  // httplib's own stop is lost before a request starts and blocks while it connects. Shutting down our copy
  // of the socket ends an exchange at any point.
  void Adopt(int socket) {
    ProbeWhenQuiet(socket);
    const std::scoped_lock lock(mutex_);
    socket_ = Descriptor(fcntl(socket, F_DUPFD_CLOEXEC, 0));
    if (cut_) shutdown(socket, SHUT_RDWR);
  }

  void Cut() {
    const std::scoped_lock lock(mutex_);
    cut_ = true;
    if (socket_) shutdown(socket_.get(), SHUT_RDWR);
  }

  std::string Explain(httplib::Error error, Duration timeout) {
    const std::scoped_lock lock(mutex_);
    if (cut_) return "no answer within " + FormatDuration(std::chrono::ceil<std::chrono::seconds>(timeout));
    if (!rejection_.empty()) return "its certificate was refused: " + rejection_;
    switch (error) {
      case httplib::Error::Connection:
      case httplib::Error::ConnectionTimeout:
        return "cannot connect";
      case httplib::Error::SSLConnection:
        return "the TLS handshake failed";
      case httplib::Error::Canceled:
        return fmt::format("the answer is larger than {} MiB", kMaxAnswerBytes >> 20);
      default:
        return "the connection was lost";
    }
  }

  std::string rejection_;
  std::mutex mutex_;
  Descriptor socket_;
  bool cut_ = false;
  httplib::Client client_;
};

class HttpTransport final : public Transport {
 public:
  HttpTransport(Config config, metrics::KubeMetrics metrics)
      : config_(std::move(config)), metrics_(metrics) {}

  Result<Response> Send(const Request& request, std::stop_token stop) override {
    if (stop.stop_requested()) return Fail(kCancelled, "stopped");
    auto http = Prepare(request);
    if (!http) return Fail(http);
    auto connection = Take();
    if (!connection) return Fail(connection);
    auto response = (*connection)->Exchange(*http, request, stop);
    if (!response && response.error().reason == kCancelled) return response;
    const auto host = std::string_view(config_.origin).substr(config_.origin.rfind('/') + 1);
    metrics_.CountRequest(request.method, host, response ? response->code : 0);
    if (!response) return Fail(response, config_.origin);
    Keep(std::move(*connection));
    return response;
  }

 private:
  Result<httplib::Request> Prepare(const Request& request) const {
    const auto token = config_.token_file.empty() ? config_.token : ReadFile(config_.token_file);
    if (!token) return Fail(kUnavailable, "cannot read the token: " + token.error().message);
    httplib::Request http;
    http.method = request.method;
    http.path = config_.path_prefix + request.target;
    http.body = request.body;
    http.set_header("Accept", "application/json");
    http.set_header("User-Agent", "weft");
    if (!request.content_type.empty()) http.set_header("Content-Type", request.content_type);
    if (!token->empty()) http.set_header("Authorization", fmt::format("Bearer {}", Trim(*token)));
    return http;
  }

  Result<std::unique_ptr<Connection>> Take() {
    for (const std::scoped_lock lock(mutex_); !idle_.empty();) {
      auto connection = std::move(idle_.back());
      idle_.pop_back();
      if (connection->Reusable()) return connection;
    }
    return Connection::Open(config_);
  }

  void Keep(std::unique_ptr<Connection> connection) {
    const std::scoped_lock lock(mutex_);
    if (idle_.size() < kMaxIdleConnections) idle_.push_back(std::move(connection));
  }

  const Config config_;
  const metrics::KubeMetrics metrics_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace

Result<std::shared_ptr<Transport>> OpenTransport(Config config, metrics::KubeMetrics metrics) {
  // OpenSSL writes to sockets without MSG_NOSIGNAL.
  std::signal(SIGPIPE, SIG_IGN);
  if (const auto usable = Connection::Open(config); !usable) return Fail(usable);
  return std::make_shared<HttpTransport>(std::move(config), metrics);
}

}  // namespace weft::kube
