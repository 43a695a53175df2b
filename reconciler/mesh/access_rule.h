#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/names.h"
#include "base/result.h"
#include "mesh/node.h"

namespace weft::mesh {

inline constexpr Reason kBadAccessRule{"BadAccessRule"};

inline constexpr std::string_view kGrantType = "AccessAssignment";
inline constexpr std::string_view kPolicyType = "PartitionAccessPolicy";

enum class Role : std::uint8_t { kViewer, kCommenter, kEditor, kAdmin };
constexpr auto NamesOf(Role) { return std::array{"Viewer", "Commenter", "Editor", "Admin"}; }

// An AccessAssignment at any depth in `{scope}/_Access/`.
struct Grant {
  std::string subject;  // `accessObject` as written: a user, group:NAME, Public or Anonymous.
  std::vector<Role> granted;
  std::vector<Role> denied;
  bool operator==(const Grant&) const = default;
};

// The PartitionAccessPolicy at `{scope}/_Policy`. False takes a right away; true gives none.
struct Policy {
  bool read = true;
  bool create = true;
  bool update = true;
  bool remove = true;  // `delete`.
  bool breaks_inheritance = false;
  bool public_read = false;
  bool operator==(const Policy&) const = default;
};

using AccessRule = std::variant<Grant, Policy>;

// For `{scope}/_Policy` and anything in `{scope}/_Access/`, the scope. Nullopt for every other path.
std::optional<Path> AccessScope(const Path& path);

// The rule that a node states, or nullopt for a node that is not meant as one: it is at no such path, or is,
// say, a page in `_Access/`. Refuses a rule that would be misread or ignored (a wrong type, `read: "no"`, a
// misspelt switch), since a rule that silently does nothing may expose its scope. An unknown role grants
// nothing, and cannot be denied.
Result<std::optional<AccessRule>> ParseAccessRule(const Node& node);
// The same, for its verdict alone.
Result<> CheckAccessRule(const Node& node);

// What is left of a rule without all that it grants: its denials, or the narrowing part of a policy. Nullopt
// when nothing is left.
std::optional<Node> RestrictionsOf(const Node& rule);

}  // namespace weft::mesh
