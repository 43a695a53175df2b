#pragma once

#include <functional>
#include <optional>

#include "base/listeners.h"
#include "mesh/query.h"
#include "mesh/viewer.h"

namespace weft::mesh {

// Answers whether nodes exist. An absent path is zero rows. The index may trail the store.
class Index {
 public:
  using Answer = std::function<void(const Result<Page>&)>;
  virtual ~Index() = default;
  // Gives complete answers, on any thread and perhaps before returning, while the subscription lives. An
  // index may answer more than once, or never, so a caller takes the first and has a deadline of its own.
  [[nodiscard]] virtual Subscription Ask(const Viewer& viewer, const Query& query, Answer answer) = 0;
};

// Answers what one node says. Not for finding out whether it exists: a miss opens a breaker window.
class PointReader {
 public:
  virtual ~PointReader() = default;
  // Found, absent or failed. The failure has to be handled before the question can be asked.
  virtual Result<std::optional<StoredNode>> Get(const Viewer& viewer, const Path& path) = 0;
};

}  // namespace weft::mesh
