#include "api/http_server.h"

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <charconv>
#include <condition_variable>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include "api/connection.h"
#include "api/http_session.h"
#include "api/tls.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"

namespace weft::api {
namespace {

void SetSocketOption(const Descriptor& socket, int level, int name, int value) {
  setsockopt(socket.get(), level, name, &value, sizeof value);
}

Result<Descriptor> ListenAt(const addrinfo& address) {
  Descriptor listener(socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!listener) return Fail(kCannotListen, std::strerror(errno));
  SetSocketOption(listener, SOL_SOCKET, SO_REUSEADDR, 1);
  SetSocketOption(listener, IPPROTO_TCP, TCP_NODELAY, 1);  // Accepted sockets inherit it.
  if (address.ai_family == AF_INET6) SetSocketOption(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (bind(listener.get(), address.ai_addr, address.ai_addrlen) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    return Fail(kCannotListen, std::strerror(errno));
  }
  return listener;
}

Result<Descriptor> ListenOn(std::string_view address) {
  const auto colon = address.rfind(':');
  const std::string port(address.substr(colon + 1));
  std::uint16_t number = 0;
  const auto [end, fault] = std::from_chars(port.data(), port.data() + port.size(), number);
  if (colon == std::string_view::npos || fault != std::errc() || *end != '\0') {
    return Fail(kCannotListen, "an address is HOST:PORT or :PORT, with a port up to 65535");
  }
  std::string host(address.substr(0, colon));
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty()) {
    // One IPv6 socket takes both families, on a machine that has IPv6.
    const bool has_ipv6 = static_cast<bool>(Descriptor(socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0)));
    host = has_ipv6 ? "::" : "0.0.0.0";
  }

  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code = getaddrinfo(host.c_str(), port.c_str(), &wanted, &found)) {
    return Fail(kCannotListen, gai_strerror(code));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, freeaddrinfo);
  const addrinfo* ipv4 = found;
  while (ipv4 && ipv4->ai_family != AF_INET) ipv4 = ipv4->ai_next;
  return ListenAt(ipv4 ? *ipv4 : *found);
}

class ThreadedServer final : public HttpServer {
 public:
  ThreadedServer(ServerOptions options, Handler handler)
      : service_{std::move(options), std::move(handler), [this](const Connection& connection) {
                   Follow(connection.fd(), EPOLLRDHUP | EPOLLONESHOT);
                 }} {}

  ~ThreadedServer() override {
    eventfd_write(stopping_.get(), 1);
    if (acceptor_.joinable()) acceptor_.join();
    listener_ = Descriptor();
    std::unique_lock lock(mutex_);
    for (auto& [fd, client] : clients_) client.connection->stop().request_stop();
    client_left_.wait(lock, [this] { return clients_.empty(); });
  }

  Result<> Listen() {
    const ServerOptions& options = service_.options;
    if (options.tls_certificate.empty() != options.tls_key.empty()) {
      return Fail(kBadCertificate, "TLS needs both a certificate and a key");
    }
    if (!options.tls_key.empty()) {
      if (const auto usable = tls_.emplace(options.tls_certificate, options.tls_key).Current(); !usable) {
        return Fail(usable);
      }
    }
    if (!events_ || !stopping_) return FailWithErrno("cannot start a server");
    auto listener = ListenOn(options.address);
    if (!listener) return Fail(listener, "cannot listen on " + Quoted(options.address));
    listener_ = std::move(*listener);
    Follow(listener_.get(), EPOLLIN);
    Follow(stopping_.get(), EPOLLIN);
    acceptor_ = std::jthread([this] { HandleEvents(); });
    return {};
  }

  [[nodiscard]] int port() const override {
    sockaddr_in6 address{};  // Both families keep the port in the same place.
    socklen_t size = sizeof address;
    getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin6_port);
  }

 private:
  struct Client {
    std::unique_ptr<Connection> connection;
    std::jthread thread;
  };

  void Follow(int fd, std::uint32_t events) const {
    epoll_event event{.events = events, .data = {.fd = fd}};
    epoll_ctl(events_.get(), EPOLL_CTL_ADD, fd, &event);
  }

  // One event at a time, so that no descriptor is accepted anew between an event and its handling.
  void HandleEvents() {
    while (true) {
      epoll_event event{};
      if (epoll_wait(events_.get(), &event, 1, -1) != 1) continue;
      const int fd = event.data.fd;
      if (fd == stopping_.get()) return;
      if (fd == listener_.get()) {
        Accept();
        continue;
      }
      const std::scoped_lock lock(mutex_);
      if (const auto left = clients_.find(fd); left != clients_.end()) left->second.connection->Abort();
    }
  }

  void Accept() {
    Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    const bool out_of_descriptors = !socket && (errno == EMFILE || errno == ENFILE);
    std::unique_lock lock(mutex_);
    if (out_of_descriptors || (socket && clients_.size() >= service_.options.max_connections)) MakeRoom(lock);
    if (!socket || clients_.size() >= service_.options.max_connections) return;

    const int fd = socket.get();
    Client& client = clients_[fd];
    client.connection = std::make_unique<Connection>(std::move(socket), stopping_.get());
    try {
      client.thread = std::jthread([this, &client] { Serve(client); });
    } catch (const std::system_error& error) {
      log::Warning("dropping a connection for want of a thread", {{"error", error.what()}});
      clients_.erase(fd);
    }
  }

  void MakeRoom(std::unique_lock<std::mutex>& lock) {
    Connection* slowest = nullptr;
    Instant earliest = Instant::max();
    for (const auto& [fd, client] : clients_) {
      if (const auto since = client.connection->WaitingSince(); since && *since < earliest) {
        earliest = *since;
        slowest = client.connection.get();
      }
    }
    if (slowest) slowest->Abort();
    client_left_.wait_for(lock, std::chrono::seconds(1),
                          [this, before = clients_.size()] { return clients_.size() < before; });
  }

  void Serve(Client& client) {
    Connection& connection = *client.connection;
    if (!tls_ || connection.UseTls(**tls_->Current())) ServeHttp(connection, service_);
    // A child process may hold a copy of the descriptor, so closing it is not enough.
    epoll_ctl(events_.get(), EPOLL_CTL_DEL, connection.fd(), nullptr);

    // A thread cannot join itself, so each joins the one that ended before it.
    std::jthread previous;
    const std::scoped_lock lock(mutex_);
    previous = std::exchange(last_ended_, std::move(client.thread));
    clients_.erase(connection.fd());
    client_left_.notify_all();
  }

  Service service_;
  std::optional<TlsIdentity> tls_;
  Descriptor events_{epoll_create1(EPOLL_CLOEXEC)};
  Descriptor stopping_{eventfd(0, EFD_CLOEXEC)};
  Descriptor listener_;
  std::mutex mutex_;
  std::condition_variable client_left_;
  std::map<int, Client> clients_;
  std::jthread last_ended_;
  std::jthread acceptor_;
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::Start(ServerOptions options, Handler handler) {
  auto server = std::make_unique<ThreadedServer>(std::move(options), std::move(handler));
  if (const auto listening = server->Listen(); !listening) return Fail(listening);
  return server;
}

}  // namespace weft::api
