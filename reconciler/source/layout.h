#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/names.h"
#include "mesh/path.h"
#include "source/ignore_rules.h"
#include "source/tree.h"

namespace weft::source {

// Why a file is not a node. Only kNotANode depends on its content.
enum class Skip : std::uint8_t { kIgnored, kExtension, kNotANode, kTopLevelIndex, kLink, kSubmodule };
constexpr auto NamesOf(Skip) {
  return std::array{"ignored", "extension", "notANode", "topLevelIndex", "symlink", "submodule"};
}

// Which path each file of a source gives, judged by its name and kind alone. Thread-safe.
class Layout {
 public:
  // `partition` may be empty. `ignore` comes after the default rules.
  Layout(mesh::Path partition, std::span<const std::string> ignore);
  // A path, a reason to skip the file, or why its path is bad. Fast for files in listing order.
  using Placement = std::variant<mesh::Path, Skip, Error>;
  [[nodiscard]] std::vector<Placement> Place(std::span<const File> files) const;

  // Whether a file that gave this path would be ignored, in any format. A rule that only leaves out a whole
  // format (*.cs) covers no path.
  [[nodiscard]] bool Ignores(const mesh::Path& path) const;
  [[nodiscard]] const mesh::Path& partition() const { return partition_; }

 private:
  mesh::Path partition_;
  IgnoreRules rules_;
};

// Where a regular file of this name goes, if no rule ignores it.
Layout::Placement PlaceName(const mesh::Path& partition, std::string_view file_name);

}  // namespace weft::source
