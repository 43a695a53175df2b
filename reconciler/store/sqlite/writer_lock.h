#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "base/file.h"
#include "store/lock_queue.h"

namespace weft::store {

// The right to write to a SQLite file or to checkpoint it, among threads and processes. SQLite's own lock
// would not do: its waiters are not served in order, and before 3.51.3 a checkpoint that runs beside another
// connection's write can corrupt the file.
class WriterLock {
 public:
  using Held = std::shared_ptr<void>;

  explicit WriterLock(std::filesystem::path lock_file) : path_(std::move(lock_file)) {}
  // Waits for its turn, or until stopped (kCancelled).
  Result<Held> Acquire(const std::stop_token& stop);

 private:
  enum class Byte { kQueue, kWrite };
  Result<> Lock(Byte byte, const std::stop_token& stop);
  bool Set(Byte byte, short type);

  const std::filesystem::path path_;
  LockQueue threads_;
  Descriptor file_;
};

}  // namespace weft::store
