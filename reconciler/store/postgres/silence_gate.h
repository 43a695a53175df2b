#pragma once

#include <mutex>
#include <thread>

#include "base/clock.h"
#include "store/postgres/address.h"

namespace weft::store {

// Every attempt on a silent server takes seconds, and callers would pile up behind each other's. So once one
// has met silence, the others fail at once, while a thread waits for the server to answer or to refuse.
// Thread-safe.
class SilenceGate {
 public:
  explicit SilenceGate(const PostgresAddress& address) : address_(address) {}

  [[nodiscard]] Result<> Check() const;
  void Close(const Error& cause);
  // Whether an attempt to connect that began then, and has failed, met silence rather than a refusal.
  static bool WasSlow(Instant start);

 private:
  const PostgresAddress& address_;
  mutable std::mutex mutex_;
  Result<> state_;
  std::jthread waiter_;
};

}  // namespace weft::store
