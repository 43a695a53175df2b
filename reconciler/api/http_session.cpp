#include "api/http_session.h"

#include <fmt/format.h>
#include <httplib.h>

#include <array>
#include <charconv>
#include <limits>
#include <ranges>

#include "base/log.h"
#include "base/text.h"

namespace weft::api {
namespace {

constexpr auto kIdleTimeout = std::chrono::seconds(120);
constexpr auto kRequestTimeout = std::chrono::seconds(60);
// At 32 KiB, the library drops a line unanswered.
constexpr std::size_t kMaxHeadBytes = std::size_t{24} << 10;
// Bounds the memory of all large bodies together. Small ones are always let in.
constexpr std::size_t kBodyBudget = 8 * kMaxBodyBytes;
constexpr std::size_t kSmallBody = std::size_t{64} << 10;

// Gives the library a connection with buffers, a deadline for a whole request and a cap on its bytes.
class BoundedStream final : public httplib::Stream {
 public:
  explicit BoundedStream(Connection& connection) : connection_(connection) {}

  bool AwaitRequest() {
    connection_.MarkProgress();
    deadline_ = std::chrono::steady_clock::now() + kIdleTimeout;
    if (unread_.empty() && Fill() <= 0) return false;
    deadline_ = std::chrono::steady_clock::now() + kRequestTimeout;
    allowed_ = kMaxHeadBytes;
    head_.emplace();
    return true;
  }
  // Gives the headers as they were sent; the library's own are percent-decoded, which garbles tokens.
  NamedTexts EndHead(std::size_t body_bytes) {
    allowed_ = body_bytes;
    NamedTexts headers;
    for (const auto line : Split(*head_, '\n') | std::views::drop(1)) {
      if (const auto colon = line.find(':'); colon != std::string_view::npos && line.ends_with('\r')) {
        headers.emplace_back(line.substr(0, colon), Trim(line.substr(colon + 1)));
      }
    }
    head_.reset();
    return headers;
  }
  [[nodiscard]] bool exhausted() const { return allowed_ == 0; }
  [[nodiscard]] bool expired() const { return std::chrono::steady_clock::now() >= deadline_; }
  bool Flush() { return writable_ = writable_ && connection_.Write(std::exchange(unsent_, {})); }

  ssize_t read(char* bytes, std::size_t size) override {
    if (exhausted()) return 0;  // After a failure, the library would not answer.
    if (unread_.empty()) {
      if (const auto count = Fill(); count <= 0) return count;
    }
    size = unread_.copy(bytes, std::min(size, allowed_));
    unread_.remove_prefix(size);
    allowed_ -= size;
    if (head_) head_->append(bytes, size);
    return static_cast<ssize_t>(size);
  }
  ssize_t write(const char* bytes, std::size_t size) override {
    unsent_.append(bytes, size);
    return writable_ ? static_cast<ssize_t>(size) : -1;
  }
  [[nodiscard]] bool is_readable() const override { return true; }
  [[nodiscard]] bool is_writable() const override { return writable_; }
  void get_remote_ip_and_port(std::string&, int&) const override {}
  void get_local_ip_and_port(std::string&, int&) const override {}
  // The library refuses descriptors that select cannot take, though nothing here uses select.
  [[nodiscard]] socket_t socket() const override { return 0; }

 private:
  std::ptrdiff_t Fill() {
    if (!Flush()) return -1;  // The client may be waiting for "100 Continue".
    const auto count = connection_.Read(buffer_, deadline_);
    if (count > 0) unread_ = {buffer_.data(), static_cast<std::size_t>(count)};
    return count;
  }

  Connection& connection_;
  std::array<char, 16384> buffer_;
  std::string_view unread_;
  std::optional<std::string> head_;  // While it is being read.
  std::string unsent_;
  std::size_t allowed_ = 0;
  Instant deadline_;
  bool writable_ = true;
};

// The library reads and writes the messages of one connection. Its own loop is not used, since that polls
// while it is idle, bounds neither the size nor the duration of a request, and cannot be stopped promptly.
class Session final : private httplib::Server {
 public:
  Session(Connection& connection, Service& service)
      : connection_(connection), service_(service), stream_(connection) {
    svr_sock_ = connection.fd();  // Without one, the library takes itself to be shutting down.
    set_keep_alive_timeout(kIdleTimeout.count());
    set_keep_alive_max_count(std::numeric_limits<int>::max());
    set_pre_routing_handler([this](const httplib::Request&, httplib::Response& out) {
      if (has_body_ && !refusal_) return HandlerResponse::Unhandled;
      Answer(out);
      return HandlerResponse::Handled;
    });
    Post("/", [this](const httplib::Request&, httplib::Response& out, const httplib::ContentReader& reader) {
      ReadBody(reader);
      Answer(out);
    });
    set_error_handler(HandlerWithResponse([this](const httplib::Request& in, httplib::Response& out) {
      return answered_ ? HandlerResponse::Unhandled : AnswerUnreadable(in, out);
    }));
    set_post_routing_handler([this](const httplib::Request&, httplib::Response& out) {
      if (!closing_) return;
      out.headers.erase("Keep-Alive");
      out.headers.erase("Connection");
      out.set_header("Connection", "close");
    });
  }

  void Run() {
    while (!closing_ && !connection_.stop().stop_requested() && stream_.AwaitRequest()) {
      request_ = {.stop = connection_.stop().get_token()};
      answered_ = false;
      bool client_closes = false;
      const bool served = Process(*this, client_closes);
      if (!stream_.Flush()) return;
      if (refusal_) connection_.DiscardInput();
      if (!served || client_closes) return;
    }
  }

 private:
  struct Refusal {
    int status;
    Error error;
  };

  // Later versions of the library also take the two ends' addresses.
  template <class Self>
  static bool Process(Self& self, bool& client_closes) {
    const std::function<void(httplib::Request&)> take = [&](httplib::Request& in) { self.TakeHead(in); };
    if constexpr (requires { self.process_request(self.stream_, false, client_closes, take); }) {
      return self.process_request(self.stream_, false, client_closes, take);
    } else {
      return self.process_request(self.stream_, "", 0, "", 0, false, client_closes, take);
    }
  }

  // Keeps what the request says, and leaves the library nothing to act on but the framing of its body: no
  // routing by regular expression, no ranges, no forms and no compression of the answer.
  void TakeHead(httplib::Request& in) {
    request_.method = in.method == "HEAD" ? "GET" : in.method;
    request_.headers = stream_.EndHead(2 * service_.options.max_body_bytes + kMaxHeadBytes);
    if (const auto target = request_.SetTarget(in.target); !target) refusal_ = {400, target.error()};
    CheckFraming(in);

    in.path = "/";
    in.ranges.clear();
    if (has_body_) in.method = "POST";
    in.headers.erase("Content-Type");
    in.headers.erase("Accept-Encoding");
    if (refusal_) in.headers.erase("Expect");
  }

  void CheckFraming(const httplib::Request& in) {
    const auto coding = request_.Header("Transfer-Encoding");
    const auto declared = request_.Header("Content-Length").value_or("0");
    std::uint64_t length = 0;
    const auto [end, fault] = std::from_chars(declared.begin(), declared.end(), length);
    has_body_ = coding || length > 0;
    if (in.headers.count("Content-Length") + in.headers.count("Transfer-Encoding") > 1 || declared.empty() ||
        end != declared.end() || (coding && !EqualsIgnoringCase(*coding, "chunked"))) {
      refusal_ = {400, {kBadRequest, "a body needs one Content-Length, or Transfer-Encoding: chunked"}};
    } else if (fault != std::errc() || length > service_.options.max_body_bytes) {
      RefuseAsTooLarge();
    }
  }

  void RefuseAsTooLarge() {
    const std::size_t limit = service_.options.max_body_bytes;
    refusal_ = {413, {kBodyTooLarge, fmt::format("the body is longer than {} bytes", limit)}};
  }

  void ReadBody(const httplib::ContentReader& reader) {
    const bool whole = reader([this](const char* bytes, std::size_t size) {
      const std::size_t total = request_.body.size() + size;
      if (total > service_.options.max_body_bytes) {
        RefuseAsTooLarge();
      } else if (total > kSmallBody && service_.body_bytes_held + size > kBodyBudget) {
        refusal_ = {503, {kOverloaded, "too many large bodies are arriving at once; try again"}};
      } else {
        service_.body_bytes_held += size;
        request_.body.append(bytes, size);
      }
      return !refusal_;
    });
    if (refusal_) return;
    if (stream_.exhausted()) return RefuseAsTooLarge();
    if (!whole) RefuseAsUnreadable("the body ends early, or its chunks or its compression are malformed");
  }

  void RefuseAsUnreadable(const char* why) {
    refusal_ = {400, {kBadRequest, why}};
    if (stream_.expired()) refusal_ = {408, {kTimeout, "the request did not arrive within 60 seconds"}};
  }

  HandlerResponse AnswerUnreadable(const httplib::Request& in, httplib::Response& out) {
    const_cast<httplib::Request&>(in).ranges.clear();  // The library would apply them to the answer.
    if (out.status == 414) {
      refusal_ = {414, {kLimitExceeded, "the URL is longer than 8 KiB"}};
    } else if (stream_.exhausted()) {
      refusal_ = {431, {kLimitExceeded, "the headers are longer than 24 KiB"}};
    } else {
      RefuseAsUnreadable(
          "the request line or a header is malformed or longer than 8 KiB; in a URL, "
          "write a space as %20 and any ? after the first as %3F");
    }
    Answer(out);
    return HandlerResponse::Handled;
  }

  Response Respond() {
    if (refusal_) {
      if (service_.options.on_refusal) service_.options.on_refusal(refusal_->status, refusal_->error.reason);
      return Problem(refusal_->status, refusal_->error);
    }
    try {
      return service_.handler(request_);
    } catch (const std::exception& exception) {  // The library would send its text to the client.
      log::Error("a request failed", {{"error", exception.what()}});
      return Problem(500, {kInternalError, "the server's log has the cause"});
    }
  }

  void Answer(httplib::Response& out) {
    Response response = Respond();
    service_.body_bytes_held -= std::exchange(request_.body, {}).size();
    answered_ = true;
    closing_ = refusal_ || response.stream;
    out.status = response.status;
    for (const auto& [name, value] : response.headers) out.set_header(name, value);
    if (response.stream) return StartStream(std::move(response), out);
    if (!response.content_type.empty()) out.set_header("Content-Type", response.content_type);
    out.body = std::move(response.body);
  }

  void StartStream(Response response, httplib::Response& out) {
    service_.notice_hangup(connection_);
    out.set_chunked_content_provider(
        response.content_type, [this, produce = std::move(response.stream)](auto, httplib::DataSink& sink) {
          produce([&](std::string_view part) {
            return (part.empty() || sink.write(part.data(), part.size())) && stream_.Flush();
          });
          sink.done();
          return true;
        });
  }

  Connection& connection_;
  Service& service_;
  BoundedStream stream_;
  Request request_;
  std::optional<Refusal> refusal_;  // Ends the connection, since the rest of the request may be unread.
  bool has_body_ = false;
  bool answered_ = false;
  bool closing_ = false;
};

}  // namespace

void ServeHttp(Connection& connection, Service& service) { Session(connection, service).Run(); }

}  // namespace weft::api
