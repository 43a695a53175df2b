#pragma once

#include <span>
#include <string>
#include <unordered_set>

#include "mesh/path.h"

namespace weft::mesh {

// The types that exist without a node.
class BuiltinTypes {
 public:
  explicit BuiltinTypes(std::span<const Path> extra = {});
  // True for the empty type too.
  [[nodiscard]] bool Contains(const Path& type) const { return type.empty() || types_.contains(type); }
  // Changes when the set does.
  [[nodiscard]] std::string Signature() const;

 private:
  std::unordered_set<Path> types_;
};

}  // namespace weft::mesh
