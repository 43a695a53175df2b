#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mesh/store.h"
#include "resource/key.h"

namespace weft::mesh {

// Which source imports into a partition. Changed only under the partition's lock.
struct Ownership {
  resource::Key source;
  // The source was deleted or has no files there, so its namespace's sources may take over.
  bool left = false;
  bool operator==(const Ownership&) const = default;
};

Result<std::vector<std::optional<Ownership>>> GetOwners(Snapshot& snapshot, std::span<const Path> partitions);
Result<std::optional<Ownership>> GetOwner(Snapshot& snapshot, const Path& partition);
Result<> SetOwner(Transaction& transaction, const Path& partition, const std::optional<Ownership>& owner);

// A mark that something other than a source's pass changed its partitions. A commit's diff cannot show that,
// so the next pass looks at what is marked, and then clears the marks that it saw.
struct Touch {
  Path path;          // Empty: compare everything.
  std::string token;  // Differs each time the mark is set.
  bool operator==(const Touch&) const = default;
};

Result<> MarkTouched(Transaction& transaction, const resource::Key& source, const Path& path);
Result<std::vector<Touch>> GetTouches(Snapshot& snapshot, const resource::Key& source);
// Leaves a mark that has been set again since it was read.
Result<> ClearTouches(Transaction& transaction, const resource::Key& source, std::span<const Touch> seen);

}  // namespace weft::mesh
