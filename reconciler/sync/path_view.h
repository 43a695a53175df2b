#pragma once

#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "base/text.h"

namespace weft::sync {

// Containers keyed by the text of paths that are held elsewhere.
template <class Value>
using PathViewMap = std::unordered_map<std::string_view, Value, Caseless, Caseless>;
using PathViewSet = std::unordered_set<std::string_view, Caseless, Caseless>;

// Calls `visit` with the path and then each one above it, until it answers true. Says whether it did.
bool AnyAtOrAbove(std::string_view path, auto visit) {
  while (!visit(path)) {
    const auto slash = path.rfind('/');
    if (slash == std::string_view::npos) return false;
    path = path.substr(0, slash);
  }
  return true;
}

inline std::string_view PartitionOf(std::string_view path) { return path.substr(0, path.find('/')); }

}  // namespace weft::sync
