#include "metrics/families.h"

namespace weft::metrics {

std::shared_ptr<void> Samplers::Add(std::function<void()> sample) {
  const std::scoped_lock lock(mutex_);
  const auto entry = samplers_.insert(samplers_.end(), std::move(sample));
  return {this, [entry](Samplers* self) {
            const std::scoped_lock erasing(self->mutex_);
            self->samplers_.erase(entry);
          }};
}

void Samplers::Run() {
  const std::scoped_lock lock(mutex_);
  for (const auto& sample : samplers_) sample();
}

}  // namespace weft::metrics
