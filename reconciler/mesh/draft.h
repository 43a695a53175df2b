#pragma once

#include <string_view>

#include "mesh/writes.h"

namespace weft::mesh {

inline constexpr Reason kNodeTooLarge{"NodeTooLarge"};

// A node as a request gives it: a JSON file's fields, and syncBehavior. An unknown field is refused, since
// the writer would not notice its loss.
Result<Draft> ReadDraft(const Path& path, std::string_view json);

// An RFC 7386 merge patch of those fields. What it does not name keeps its key order and its digits.
Result<Edit> ReadMergePatch(std::string_view json);

}  // namespace weft::mesh
