#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/names.h"
#include "mesh/path.h"

namespace weft::mesh {

// A place in the change log. Positions rise in commit order; 0 is before the first entry.
using Position = std::int64_t;

struct Change {
  enum class Kind : std::uint8_t { kCreated, kUpdated, kDeleted };
  Kind kind;
  Path path;
  bool operator==(const Change&) const = default;
};
constexpr auto NamesOf(Change::Kind) { return std::array{"created", "updated", "deleted"}; }

// Word to whichever process reconciles, about something that is not a node.
struct Notice {
  enum class Kind : std::uint8_t {
    kSourceTouched,  // Subject: a source whose partitions were changed by someone else.
    kPassRequested,  // Subject: a source that should fetch now.
    kPartitionLeft,  // Subject: a partition that another source may now take.
  };
  Kind kind;
  std::string subject;  // One line.
  auto operator<=>(const Notice&) const = default;
};

// One transaction's entry in the log.
struct ChangeSet {
  Position position = 0;        // Given by the store.
  std::vector<Change> changes;  // In the order of writing: a type comes before its instances.
  std::vector<Notice> notices;
};

}  // namespace weft::mesh
