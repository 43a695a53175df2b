#pragma once

#include <optional>

#include "mesh/access.h"
#include "mesh/writes.h"

namespace weft::mesh {

// The rules for one write by a viewer to one path, in a transaction that holds its PartitionLock. Call
// Prepare, and then one of the others, which commits.
class LiveWrite {
 public:
  LiveWrite(Transaction& transaction, RuleCache& rules, const BuiltinTypes& builtin, const Viewer& viewer,
            const Path& path, const WriteOptions& options, WallTime now);

  Result<> Prepare();

  Result<Written> Put(Draft draft);
  Result<Written> Update(const Edit& edit);
  Result<> Delete();

 private:
  enum class Verb { kCreate, kUpdate, kDelete };

  Result<> Permit(Verb verb);
  Result<Written> Save(Draft draft);
  [[nodiscard]] Result<> CheckClaim(std::optional<SyncBehavior> claim) const;
  Result<> CheckType(const Node& node);
  Result<> MakeHome();
  // Refuses if a source still looks after the stored node, and names its file.
  Result<> RefuseIfImported(std::string_view advice);

  Transaction& transaction_;
  RuleCache& rules_;
  const BuiltinTypes& builtin_;
  const Viewer& viewer_;
  const Path& path_;
  const WriteOptions& options_;
  Writer writer_;
  Rights rights_;
  std::optional<StoredNode> stored_;  // Empty too when the viewer may not read it.
};

// The same words wherever the viewer may not write, whether or not a node is there.
std::unexpected<Error> FailAsForbidden(const Viewer& viewer, const Path& path);

}  // namespace weft::mesh
