#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

namespace weft::controller {

enum class Reach {
  kTree,      // Everything below the folder. Links inside it are not followed.
  kTopLevel,  // The folder's own entries, and what its links lead to.
};

// A place where a change to what a path holds would show.
struct WatchPoint {
  std::filesystem::path path;  // Has no links in it.
  std::string entry;           // The one name that matters in that folder; empty when all of the path does.
};

// Weft's own state and git's. A pass that woke itself by writing to the store would never rest.
inline bool IsUnwatchedName(std::string_view name) { return name == ".git" || name == ".weft"; }

// Visits the points of a path until `visit` answers false: each step on the way to it, so that it may be made
// later or reached through a link that is swapped, then what it holds. A folder is visited before it is
// listed, so a watch placed by `visit` misses nothing.
bool ForEachWatchPoint(const std::filesystem::path& path, Reach reach,
                       const std::function<bool(const WatchPoint&)>& visit);

// A number that changes when anything at those points does, from metadata alone.
std::uint64_t Fingerprint(const std::filesystem::path& path, Reach reach);

}  // namespace weft::controller
