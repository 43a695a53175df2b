#include "store/postgres/silence_gate.h"

namespace weft::store {

bool SilenceGate::WasSlow(Instant start) {
  return std::chrono::steady_clock::now() - start >= std::chrono::seconds(1);
}

Result<> SilenceGate::Check() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void SilenceGate::Close(const Error& cause) {
  const std::scoped_lock lock(mutex_);
  if (!state_) return;
  state_ = std::unexpected(cause);
  waiter_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const Instant start = std::chrono::steady_clock::now();
      if (address_.Answers() || !WasSlow(start)) break;
    }
    const std::scoped_lock opening(mutex_);
    state_ = {};
  });
}

}  // namespace weft::store
