#pragma once

#include <string>
#include <unordered_set>

#include "mesh/path.h"
#include "sync/path_view.h"

namespace weft::sync {

// Some paths, with all that lies below them.
class Subtrees {
 public:
  void Add(const mesh::Path& top) { tops_.insert(top.str()); }

  [[nodiscard]] bool Cover(const mesh::Path& path) const {
    return !tops_.empty() && AnyAtOrAbove(path.str(), [&](auto above) { return tops_.contains(above); });
  }

 private:
  std::unordered_set<std::string, Caseless, Caseless> tops_;
};

}  // namespace weft::sync
