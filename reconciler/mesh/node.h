#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "base/clock.h"
#include "base/names.h"
#include "mesh/path.h"
#include "resource/key.h"

namespace weft::mesh {

// What a file or an API call says. An empty text is an absent field. Texts are UTF-8 without NUL.
struct Node {
  Path path;
  Path type;
  std::string name;
  std::string description;
  std::string category;
  std::string icon;
  std::optional<std::int64_t> order;
  std::string content;  // Minified JSON; empty for none.
};

// Whether the two say the same thing, the spelling of their paths included.
bool SaysTheSame(const Node& a, const Node& b);
bool IsTypeDefinition(const Node& node);

enum class SyncBehavior : std::uint8_t { kInclude, kExcludeThisOnly, kExcludeThisAndChildren };
constexpr auto NamesOf(SyncBehavior) {
  return std::array{"Include", "ExcludeThisOnly", "ExcludeThisAndChildren"};
}

// Changes whenever a file's bytes do: git's object id, or a digest of a directory entry's metadata.
using BlobId = std::array<std::uint8_t, 20>;

// Where an imported node came from.
struct Origin {
  resource::Key owner;
  std::string file;  // Below the source's `path`. Empty for a root that no file gives.
  BlobId blob{};
  bool operator==(const Origin&) const = default;
};

struct StoredNode {
  Node node;
  std::int64_t version = 0;
  WallTime last_modified;
  std::string last_modified_by;
  std::optional<Origin> origin;
  SyncBehavior claim = SyncBehavior::kInclude;
  bool edited = false;  // Changed through the API since an import last wrote it.
};

}  // namespace weft::mesh
