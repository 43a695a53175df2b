#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <utility>

#include "base/listeners.h"

namespace weft::action {

// Like Listeners, but news of one topic costs nothing for those who wait for another.
template <class Topic>
class Topics {
 public:
  [[nodiscard]] Subscription Add(const Topic& topic, std::function<void()> callback) {
    const std::scoped_lock lock(mutex_);
    const auto entry = callbacks_.emplace(topic, std::move(callback));
    return {this, [entry](Topics* self) {
              const std::scoped_lock erasing(self->mutex_);
              self->callbacks_.erase(entry);
            }};
  }

  void Notify(const Topic& topic) const {
    const std::scoped_lock lock(mutex_);
    for (auto [entry, end] = callbacks_.equal_range(topic); entry != end; ++entry) entry->second();
  }

  void NotifyAll() const {
    const std::scoped_lock lock(mutex_);
    for (const auto& [topic, callback] : callbacks_) callback();
  }

 private:
  mutable std::mutex mutex_;
  std::multimap<Topic, std::function<void()>> callbacks_;
};

}  // namespace weft::action
