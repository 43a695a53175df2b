#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

#include "base/clock.h"
#include "mesh/store.h"

namespace weft::store {

// At most `size` connections, opened when they are first needed. One that is not Reusable() when it comes
// back is closed. The pool outlives its loans.
template <class Connection>
class Pool {
 public:
  using Owned = std::unique_ptr<Connection>;
  using Loan = std::unique_ptr<Connection, std::function<void(Connection*)>>;

  Pool(std::size_t size, Duration patience, std::function<Result<Owned>()> connect)
      : size_(size), patience_(patience), connect_(std::move(connect)) {}

  Result<Loan> Borrow(const std::stop_token& stop = {}) {
    std::unique_lock lock(mutex_);
    if (!returned_.wait_for(lock, stop, patience_, [&] { return lent_ < size_; })) {
      if (stop.stop_requested()) return Fail(kCancelled, "stopped while waiting for a connection");
      return Fail(mesh::kStoreUnavailable, "every connection to the store is busy");
    }
    ++lent_;
    if (!idle_.empty()) {
      Owned connection = std::move(idle_.back());
      idle_.pop_back();
      return Lend(std::move(connection));
    }
    lock.unlock();
    auto connection = connect_();
    if (connection) return Lend(std::move(*connection));
    TakeBack(nullptr);
    return Fail(connection);
  }

  void CloseIdle() {
    const std::scoped_lock lock(mutex_);
    idle_.clear();
  }

 private:
  Loan Lend(Owned connection) {
    return {connection.release(), [this](Connection* lent) { TakeBack(Owned(lent)); }};
  }

  void TakeBack(Owned connection) {
    if (connection && !connection->Reusable()) connection.reset();
    const std::scoped_lock lock(mutex_);
    if (connection) idle_.push_back(std::move(connection));
    --lent_;
    returned_.notify_one();
  }

  const std::size_t size_;
  const Duration patience_;
  const std::function<Result<Owned>()> connect_;
  std::mutex mutex_;
  std::condition_variable_any returned_;
  std::vector<Owned> idle_;
  std::size_t lent_ = 0;
};

}  // namespace weft::store
