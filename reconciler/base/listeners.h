#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

namespace weft {

// Keeps a callback registered. Once it is destroyed the callback is not running and will not run again.
using Subscription = std::shared_ptr<void>;

// Callbacks run one at a time on the notifying thread. They must be quick, and must not add or drop a
// subscription of the same list. The list outlives its subscriptions.
template <class... Args>
class Listeners {
 public:
  using Callback = std::function<void(Args...)>;

  [[nodiscard]] Subscription Add(Callback callback) {
    const std::scoped_lock lock(mutex_);
    const auto entry = callbacks_.insert(callbacks_.end(), std::move(callback));
    return {this, [entry](Listeners* self) {
              const std::scoped_lock erasing(self->mutex_);
              self->callbacks_.erase(entry);
            }};
  }

  void Notify(Args... args) const {
    const std::scoped_lock lock(mutex_);
    for (const Callback& callback : callbacks_) callback(args...);
  }

 private:
  mutable std::mutex mutex_;
  std::list<Callback> callbacks_;
};

}  // namespace weft
