#pragma once

#include <optional>
#include <string>
#include <variant>

#include "base/clock.h"
#include "base/result.h"

namespace weft::action {

// Why an action cannot go on yet. It gives up its worker, and is woken or looks again later.
struct Waiting {
  enum class Kind {
    kWoken,   // Something will wake it.
    kPolled,  // Nothing will.
    kFault,   // Polled too; and if the action times out now, this is why it failed.
  };
  Kind kind;
  Error why;
  std::optional<Instant> until;  // Look again by then, whatever happens.
};

// Done, not yet, or never.
template <class T>
using Attempt = std::variant<T, Waiting, Error>;

}  // namespace weft::action
