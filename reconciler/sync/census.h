#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "mesh/path.h"
#include "source/layout.h"

namespace weft::sync {

// What one file says of its path.
enum class Says : std::uint8_t { kNothing, kNode, kInvalid };

// What a revision's files amount to. It is a sum over files, so a diff brings it up to date.
struct Census {
  struct Files {
    std::int64_t nodes = 0;
    std::int64_t invalid = 0;
    bool operator==(const Files&) const = default;
  };

  std::map<std::string, Files> by_spelling;  // Of the partition.
  std::map<std::string, std::int64_t> skipped;
  std::set<std::string> links;  // And submodules. Printable.

  // `count` is 1 for a file that came, and -1 for one that went.
  void CountSkipped(const source::File& file, source::Skip why, int count);
  void CountPlaced(const mesh::Path& path, Says says, int count);

  // Each is spelt as the first of its folders that holds a node.
  using ByPartition = std::map<mesh::Path, Files>;
  [[nodiscard]] ByPartition Partitions() const;
  [[nodiscard]] std::size_t FileCount() const;
  [[nodiscard]] bool GivesNoNode() const;
  // Whether the file, or a folder above it, is a link or a submodule.
  [[nodiscard]] bool IsLinked(std::string_view file) const;
};

}  // namespace weft::sync
