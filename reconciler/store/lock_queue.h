#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "base/result.h"

namespace weft::store {

// Named locks among the threads of one process, granted in the order of asking.
class LockQueue {
 public:
  using Turn = std::shared_ptr<void>;  // Held until destroyed, by any thread.

  // Waits for every earlier request that shares one of the sorted `names`, or until stopped (kCancelled).
  Result<Turn> Acquire(std::vector<std::string> names, const std::stop_token& stop);

 private:
  struct Request {
    std::vector<std::string> names;
    std::size_t ahead = 0;  // Earlier requests that share a name.
    std::condition_variable_any granted;
  };
  void Release(std::list<Request>::iterator request);

  std::mutex mutex_;
  std::list<Request> requests_;
};

}  // namespace weft::store
