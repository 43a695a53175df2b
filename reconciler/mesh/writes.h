#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "mesh/viewer.h"
#include "mesh/writer.h"

namespace weft::mesh {

inline constexpr Reason kNodeNotFound{"NotFound"};  // Absent, or not readable by the viewer.
inline constexpr Reason kAccessDenied{"Forbidden"};
inline constexpr Reason kPreconditionFailed{"PreconditionFailed"};
inline constexpr Reason kManagedBySource{"ManagedBySource"};
inline constexpr Reason kTypeInUse{"TypeInUse"};

inline std::unexpected<Error> FailAsAbsent(const Path& path) {
  return Fail(kNodeNotFound, "there is no node at " + path.str());
}

// What a node is to say.
struct Draft {
  Node node;
  std::optional<SyncBehavior> claim;  // Nullopt keeps the claim as it is.
};

// Runs while the partition is locked, so nothing comes between what it is shown and what it gives.
using Edit = std::function<Result<Draft>(const StoredNode& stored)>;

struct WriteOptions {
  // Shown the node under the same lock, or null when there is none. False is kPreconditionFailed.
  std::function<bool(const StoredNode*)> precondition;
  std::stop_token stop;  // Ends the wait for another writer.
};

struct Written {
  StoredNode stored;
  Effect effect;
};

// Live writes, each one transaction, made with the viewer's rights and under the viewer's name.
class Writes {
 public:
  virtual ~Writes() = default;
  // Creates the node or replaces it whole. No breaker window suppresses it.
  virtual Result<Written> Put(const Viewer& viewer, Draft draft, const WriteOptions& options) = 0;
  // For a node that is known to exist: as with a point read, a miss opens a breaker window.
  virtual Result<Written> Update(const Viewer& viewer, const Path& path, const Edit& edit,
                                 const WriteOptions& options) = 0;
  virtual Result<> Delete(const Viewer& viewer, const Path& path, const WriteOptions& options) = 0;
};

}  // namespace weft::mesh
