#include "store/postgres/link.h"

#include <poll.h>
#include <sys/socket.h>

#include "store/postgres/libpq.h"

namespace weft::store {
namespace {

constexpr std::chrono::seconds kSuspiciousSilence(3);
constexpr std::chrono::milliseconds kStopCheck(50);

bool SocketIsReady(PGconn* connection, short events, Duration patience) {
  pollfd socket{.fd = Pq().socket(connection), .events = events};
  return poll(&socket, 1, static_cast<int>(patience / std::chrono::milliseconds(1))) > 0;
}

}  // namespace

std::unexpected<Error> PostgresLink::Break(std::unexpected<Error> error) {
  if (state_) state_ = std::move(error);
  return Fail(state_);
}

Result<> PostgresLink::Sent(int answer) {
  if (answer != 1) return Break(PostgresFailure(Pq().errorMessage(get())));
  return state_;
}

Result<> PostgresLink::AwaitSocket(short events) {
  // Counted, not timed, so that a process which was itself frozen does not blame the server.
  for (Duration silence{}; !SocketIsReady(get(), events, kStopCheck); silence += kStopCheck) {
    // The end of a reply may lie decrypted in OpenSSL's buffer, where poll does not see it.
    if (events == POLLIN && Pq().consumeInput(get()) == 1 && !Pq().isBusy(get())) return {};
    if (stop_.stop_requested()) return Break(Fail(kCancelled, "stopped while waiting for PostgreSQL"));
    if (silence < kSuspiciousSilence) continue;
    silence = {};
    if ((still_working_ && still_working_()) || SocketIsReady(get(), events, {})) continue;
    timed_out_ = true;
    return Break(PostgresFailure("the server does not answer"));
  }
  return Sent(Pq().consumeInput(get()));
}

Result<> PostgresLink::Flush() {
  while (state_) {
    const int unsent = Pq().flush(get());
    if (unsent != 1) return Sent(unsent == 0);
    // A server whose replies are not read stops reading.
    std::ignore = AwaitSocket(POLLIN | POLLOUT);
  }
  return state_;
}

Result<PostgresLink::Reply> PostgresLink::NextReply() {
  while (state_ && Pq().isBusy(get())) std::ignore = AwaitSocket(POLLIN);
  if (!state_) return Fail(state_);
  Reply reply(Pq().getResult(get()), Pq().clear);
  if (reply && Pq().resultStatus(reply.get()) == PGRES_FATAL_ERROR) {
    // The detail is left out: it can quote a row.
    const char* const primary = Pq().resultErrorField(reply.get(), PG_DIAG_MESSAGE_PRIMARY);
    return Break(PostgresFailure(primary ? primary : Pq().resultErrorMessage(reply.get())));
  }
  return reply;
}

Result<> PostgresLink::AwaitNotification(Duration patience) {
  const auto take_notifications = [&] {
    bool any = false;
    for (; PGnotify* notification = Pq().notifies(get()); any = true) Pq().freemem(notification);
    return any;
  };
  if (!state_ || take_notifications()) return state_;
  {
    const std::stop_callback wake(stop_, [socket = Pq().socket(get())] { shutdown(socket, SHUT_RD); });
    SocketIsReady(get(), POLLIN, patience);
  }
  if (stop_.stop_requested()) return Break(Fail(kCancelled, "stopped while waiting for changes"));
  auto read = Sent(Pq().consumeInput(get()));
  take_notifications();
  return read;
}

}  // namespace weft::store
