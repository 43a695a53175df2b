#include "store/lock_queue.h"

#include <algorithm>

namespace weft::store {
namespace {

bool ShareAName(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  if (a.size() > b.size()) return ShareAName(b, a);
  return std::ranges::any_of(a, [&](const std::string& name) { return std::ranges::binary_search(b, name); });
}

}  // namespace

Result<LockQueue::Turn> LockQueue::Acquire(std::vector<std::string> names, const std::stop_token& stop) {
  Turn turn;  // Declared first, so that a cancelled one is released after the mutex.
  std::unique_lock lock(mutex_);
  const auto ahead =
      std::ranges::count_if(requests_, [&](const Request& other) { return ShareAName(names, other.names); });
  const auto request = requests_.emplace(requests_.end());
  request->names = std::move(names);
  request->ahead = ahead;
  turn = Turn(this, [request](LockQueue* self) { self->Release(request); });
  if (!request->granted.wait(lock, stop, [&] { return request->ahead == 0; })) {
    return Fail(kCancelled, "stopped while waiting for another writer");
  }
  return turn;
}

void LockQueue::Release(std::list<Request>::iterator request) {
  const std::scoped_lock lock(mutex_);
  for (auto later = std::next(request); later != requests_.end(); ++later) {
    if (ShareAName(request->names, later->names) && --later->ahead == 0) later->granted.notify_one();
  }
  requests_.erase(request);
}

}  // namespace weft::store
