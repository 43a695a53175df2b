#pragma once

#include <string>
#include <vector>

namespace weft::mesh {

// Who is asking. It is an argument of every mesh call; there is no ambient identity.
struct Viewer {
  std::string name;  // Empty for Anonymous.
  std::vector<std::string> groups;
  bool admin = false;
  bool operator==(const Viewer&) const = default;

  static Viewer Anonymous() { return {}; }
  // The reconcilers and the command line, which hold the store itself.
  static Viewer System() { return {.name = "system:weft", .admin = true}; }
};

}  // namespace weft::mesh
