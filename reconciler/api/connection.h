#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string_view>

#include "base/clock.h"
#include "base/file.h"

struct ssl_ctx_st;
struct ssl_st;

namespace weft::api {

// An accepted, non-blocking socket, with or without TLS. One thread reads and writes; every wait for the
// client has a deadline, and ends when the descriptor `stopping` becomes readable.
class Connection {
 public:
  Connection(Descriptor socket, int stopping);
  ~Connection();

  // The handshake is part of the first Read.
  bool UseTls(ssl_ctx_st& context);
  // The number of bytes read: 0 at their end, -1 on failure.
  std::ptrdiff_t Read(std::span<char> buffer, Instant deadline);
  bool Write(std::string_view bytes);
  // Closing a socket with unread bytes resets it, and the client would lose the answer that says why.
  void DiscardInput();
  // A client that trickles a request in counts as waiting from its start, not from its latest byte.
  void MarkProgress() { progress_ = std::chrono::steady_clock::now(); }

  // These may be called from any thread.
  [[nodiscard]] int fd() const { return socket_.get(); }
  [[nodiscard]] std::stop_source stop() const { return stop_; }
  // Nullopt unless the thread is waiting for the client.
  [[nodiscard]] std::optional<Instant> WaitingSince() const;
  void Abort();

 private:
  // Repeats a non-blocking call, which answers as SSL_read or recv does, until it need not wait.
  template <class Call>
  std::ptrdiff_t Retry(short events, Instant deadline, Call call);
  bool Await(short events, Instant deadline);

  Descriptor socket_;
  int stopping_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
  std::stop_source stop_;
  std::atomic<Instant> progress_ = std::chrono::steady_clock::now();
  std::atomic<bool> waiting_ = true;
};

}  // namespace weft::api
