#pragma once

#include <optional>

#include "base/result.h"
#include "mesh/node.h"

namespace weft::mesh {

// For `{scope}/_Policy` and anything in `{scope}/_Access/`, the scope. Nullopt for every other path.
std::optional<Path> AccessScope(const Path& path);

// Refuses a node at such a path that looks meant as a rule but would be misread or ignored (a wrong type,
// `read: "no"`), since a rule that silently does nothing may expose its scope. Unknown roles only grant
// nothing.
Result<> CheckAccessRule(const Node& node);

// What is left of a rule without all that it grants: its denials, or the narrowing part of a policy. Nullopt
// when nothing is left.
std::optional<Node> RestrictionsOf(const Node& rule);

}  // namespace weft::mesh
