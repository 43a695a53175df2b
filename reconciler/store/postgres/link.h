#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

#include "base/clock.h"
#include "store/postgres/address.h"

struct pg_result;

namespace weft::store {

// A libpq connection on which no wait is endless. The first failure is final.
class PostgresLink {
 public:
  using Reply = std::unique_ptr<pg_result, void (*)(pg_result*)>;

  explicit PostgresLink(PostgresHandle handle) : handle_(std::move(handle)) {}

  [[nodiscard]] pg_conn* get() const { return handle_.get(); }
  // A statement may rightly wait for a lock for any time, so silence alone is no failure. After a few seconds
  // of it, `still_working` decides. Without one, the wait fails.
  void OnSilence(std::function<bool()> still_working) { still_working_ = std::move(still_working); }
  // Ends waits that are not over at once.
  void StopOn(std::stop_token stop) { stop_ = std::move(stop); }

  // Takes the answer of one of libpq's sending functions.
  Result<> Sent(int answer);
  Result<> Flush();
  // Null after a statement's last. One that reports an error is a failure.
  Result<Reply> NextReply();
  // Returns at the first notification, or after `patience`.
  Result<> AwaitNotification(Duration patience);

  [[nodiscard]] const Result<>& state() const { return state_; }
  // Whether the failure came of the server's silence, which another attempt would have to sit through again.
  [[nodiscard]] bool timed_out() const { return timed_out_; }

 private:
  Result<> AwaitSocket(short events);
  std::unexpected<Error> Break(std::unexpected<Error> error);

  PostgresHandle handle_;
  std::function<bool()> still_working_;
  std::stop_token stop_;
  Result<> state_;
  bool timed_out_ = false;
};

}  // namespace weft::store
