#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "base/listeners.h"
#include "base/result.h"
#include "resource/key.h"

namespace weft::sync {

// What actions may know and ask of the SyncSource reconciler in their process. Thread-safe, and never waits.
class SourceProgress {
 public:
  using Ticket = std::uint64_t;

  struct Waiting {
    std::optional<Error> last_failure;
  };
  struct Synced {
    std::string revision;
  };
  // Suspended, or not a resource of this operator: no pass will come, and the store says all there is.
  struct NotSyncing {};
  using Standing = std::variant<Waiting, Synced, NotSyncing>;

  virtual ~SourceProgress() = default;

  // Whether a source in the namespace is in a pass, fetch included, or still waiting for its first.
  [[nodiscard]] virtual bool Busy(std::string_view ns) const = 0;
  // Asks for a pass whose fetch starts after this call.
  virtual Ticket RequestPass(const resource::Key& source) = 0;
  // Synced once such a pass has not failed.
  [[nodiscard]] virtual Standing StandingOf(const resource::Key& source, Ticket ticket) const = 0;
  // Called whenever an answer above may have changed.
  [[nodiscard]] virtual Subscription OnProgress(std::function<void(const resource::Key&)> listener) = 0;
};

}  // namespace weft::sync
