#pragma once

#include <functional>
#include <stop_token>
#include <variant>

#include "base/clock.h"
#include "base/result.h"
#include "resource/key.h"

namespace weft::resource {

// All is well, and this key wants another look after the delay.
struct RunAfter {
  Duration delay;
};
// Waiting for work that is under way elsewhere and will wake the key. Its backoff stays as it is.
struct Pending {};
// It failed, and trying again may help. The loop backs off.
struct Retry {
  Error error;
};
// It failed, and only a change to the resource can help.
struct Stalled {
  Error error;
};
struct Done {};

// One answer to "what next?". The loop owns queueing and backoff. The latest answer replaces the key's timer.
using Next = std::variant<RunAfter, Pending, Retry, Stalled, Done>;

// Queues a key at once, whatever its timer says. Callable from any thread, and never blocks.
using Wake = std::function<void(const Key&)>;

class Reconciler {
 public:
  virtual ~Reconciler() = default;
  // Idempotent. Never called concurrently for one key.
  [[nodiscard]] virtual Next Reconcile(const Key& key, std::stop_token stop) = 0;
};

}  // namespace weft::resource
