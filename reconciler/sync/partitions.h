#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "mesh/ownership.h"
#include "mesh/writer.h"
#include "sync/state.h"

namespace weft::sync {

// Whether a source may write a partition.
struct Tenure {
  enum class Kind : std::uint8_t {
    kOwned,
    kVacant,     // Nothing is stored there, and the source takes it.
    kInherited,  // A source of the same namespace has left it; its imported nodes come with it.
    kRefused,
  };
  Kind kind = Kind::kRefused;
  std::optional<mesh::Ownership> owner;
  bool operator==(const Tenure&) const = default;
};
using Tenures = std::map<mesh::Path, Tenure>;

// `has_nodes` is whether the source has any for the partition, and `occupied` whether the store has.
Tenure::Kind DecideTenure(const resource::Key& source, const mesh::Path& partition,
                          const std::optional<mesh::Ownership>& owner, bool has_nodes, bool occupied);

Result<Tenures> ReadTenures(mesh::Snapshot& snapshot, const resource::Key& source,
                            const std::set<mesh::Path>& partitions, const Census::ByPartition& files);

// The one invalid item that stands for all the source's files in a partition that it was refused.
OpenItem RefusalOf(const mesh::Path& partition, const Tenure& tenure, bool prefixed);

// Records that the source has taken, left or emptied each partition, as its new state says, and tells the
// sources that this concerns.
Result<> RecordTenures(mesh::Transaction& transaction, mesh::Writer& writer, const resource::Key& source,
                       const Tenures& tenures, const Census::ByPartition& files, const SourceState& state);

}  // namespace weft::sync
