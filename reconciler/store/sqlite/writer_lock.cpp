#include "store/sqlite/writer_lock.h"

#include <fcntl.h>

#include <algorithm>
#include <thread>

#include "mesh/store.h"

namespace weft::store {

bool WriterLock::Set(Byte byte, short type) {
  struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = std::to_underlying(byte), .l_len = 1};
  return fcntl(file_.get(), F_OFD_SETLK, &range) == 0;
}

// Polls, since nothing but a signal ends a blocking wait for a file lock.
Result<> WriterLock::Lock(Byte byte, const std::stop_token& stop) {
  using std::chrono::microseconds;
  for (microseconds pause(200); !Set(byte, F_WRLCK); pause = std::min(pause * 2, microseconds(10'000))) {
    if (errno != EAGAIN && errno != EACCES) {
      return Fail(mesh::kStoreUnavailable, FailWithErrno("cannot lock " + path_.string()).error().message);
    }
    if (stop.stop_requested()) return Fail(kCancelled, "stopped while waiting for another process to write");
    std::this_thread::sleep_for(pause);
  }
  return {};
}

Result<WriterLock::Held> WriterLock::Acquire(const std::stop_token& stop) {
  auto turn = threads_.Acquire({"write"}, stop);
  if (!turn) return Fail(turn);
  if (!file_) file_ = Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file_) {
    return Fail(mesh::kStoreUnavailable, FailWithErrno("cannot open " + path_.string()).error().message);
  }
  // The next in line holds the first byte, so a process that writes without pause cannot keep the second.
  if (const auto queued = Lock(Byte::kQueue, stop); !queued) return Fail(queued);
  const auto locked = Lock(Byte::kWrite, stop);
  Set(Byte::kQueue, F_UNLCK);
  if (!locked) return Fail(locked);
  return Held(this, [turn = std::move(*turn)](WriterLock* self) { self->Set(Byte::kWrite, F_UNLCK); });
}

}  // namespace weft::store
