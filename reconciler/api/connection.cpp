#include "api/connection.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace weft::api {
namespace {

constexpr auto kWriteTimeout = std::chrono::seconds(30);
constexpr auto kDiscardTimeout = std::chrono::seconds(5);
constexpr std::size_t kLargestWrite = std::size_t{1} << 20;

}  // namespace

Connection::Connection(Descriptor socket, int stopping)
    : socket_(std::move(socket)), stopping_(stopping), tls_(nullptr, SSL_free) {}

Connection::~Connection() {
  if (tls_ && SSL_is_init_finished(tls_.get())) SSL_shutdown(tls_.get());
}

bool Connection::UseTls(SSL_CTX& context) {
  tls_.reset(SSL_new(&context));
  if (!tls_ || SSL_set_fd(tls_.get(), fd()) != 1) return false;
  SSL_set_accept_state(tls_.get());
  return true;
}

bool Connection::Await(short events, Instant deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  if (left.count() <= 0) return false;
  std::array<pollfd, 2> watched{{{fd(), events, 0}, {stopping_, POLLIN, 0}}};
  waiting_ = true;
  const int ready = poll(watched.data(), watched.size(), static_cast<int>(left.count()));
  return ready < 0 ? errno == EINTR : ready > 0 && watched[1].revents == 0;
}

template <class Call>
std::ptrdiff_t Connection::Retry(short events, Instant deadline, Call call) {
  while (true) {
    if (tls_) ERR_clear_error();
    const auto count = static_cast<int>(call());
    waiting_ = false;
    if (count > 0) return count;
    if (tls_) {
      const int error = SSL_get_error(tls_.get(), count);
      if (error == SSL_ERROR_ZERO_RETURN) return 0;
      if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) return -1;
      events = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
      return count;
    }
    if (!Await(events, deadline)) return -1;
  }
}

std::ptrdiff_t Connection::Read(std::span<char> buffer, Instant deadline) {
  return Retry(POLLIN, deadline, [&] {
    return tls_ ? SSL_read(tls_.get(), buffer.data(), static_cast<int>(buffer.size()))
                : recv(fd(), buffer.data(), buffer.size(), 0);
  });
}

bool Connection::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    MarkProgress();
    const std::size_t size = std::min(bytes.size(), kLargestWrite);
    const auto written = Retry(POLLOUT, progress_.load() + kWriteTimeout, [&] {
      return tls_ ? SSL_write(tls_.get(), bytes.data(), static_cast<int>(size))
                  : send(fd(), bytes.data(), size, MSG_NOSIGNAL);
    });
    if (written <= 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

void Connection::DiscardInput() {
  if (tls_ && SSL_is_init_finished(tls_.get())) SSL_shutdown(tls_.get());
  tls_.reset();
  shutdown(fd(), SHUT_WR);
  const Instant deadline = std::chrono::steady_clock::now() + kDiscardTimeout;
  std::array<char, 16384> unwanted;
  while (Await(POLLIN, deadline) && Read(unwanted, deadline) > 0) continue;
}

std::optional<Instant> Connection::WaitingSince() const {
  if (!waiting_ || stop_.stop_requested()) return std::nullopt;
  return progress_.load();
}

void Connection::Abort() {
  stop_.request_stop();
  shutdown(fd(), SHUT_RDWR);
}

}  // namespace weft::api
