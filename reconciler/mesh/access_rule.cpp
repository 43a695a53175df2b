#include "mesh/access_rule.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <map>

#include "base/json.h"
#include "base/names.h"

namespace weft::mesh {
namespace {

struct PolicySwitch {
  std::string_view name;
  bool Policy::* value;
};
constexpr auto kPolicySwitches =
    std::to_array<PolicySwitch>({{"read", &Policy::read},
                                 {"create", &Policy::create},
                                 {"update", &Policy::update},
                                 {"delete", &Policy::remove},
                                 {"breaksInheritance", &Policy::breaks_inheritance},
                                 {"publicRead", &Policy::public_read}});
// MeshWeaver's switches for things that nobody can do here.
constexpr std::array kIdleSwitches{"comment", "execute", "thread", "api", "export"};

// The fields of one object of a rule, by name in any case. A null field is an absent one.
class RuleFields {
 public:
  static Result<RuleFields> Of(simdjson::dom::element value, std::string_view what) {
    simdjson::dom::object object;
    if (value.get(object) != simdjson::SUCCESS)
      return Fail(kBadAccessRule, fmt::format("{} must be an object", what));
    RuleFields fields;
    for (const auto member : object) {
      if (!member.value.is_null() && !fields.left_.emplace(FoldCase(member.key), member).second) {
        return Fail(kBadAccessRule, Quoted(member.key) + " is given twice");
      }
    }
    return fields;
  }

  std::optional<simdjson::dom::element> Take(std::string_view name) {
    const auto taken = left_.extract(FoldCase(name));
    return taken ? std::optional(taken.mapped().value) : std::nullopt;
  }

  Result<> TakeSwitch(std::string_view name, bool& value) {
    const auto given = Take(name);
    if (!given || given->get(value) == simdjson::SUCCESS) return {};
    return Fail(kBadAccessRule, fmt::format("{} must be true or false, not {}", name,
                                            Printable(Shortened(simdjson::minify(*given), 60))));
  }

  Result<std::string> TakeName(std::string_view name) {
    const auto given = Take(name);
    std::string_view text;
    if (given && given->get(text) == simdjson::SUCCESS && !Trim(text).empty()) return std::string(Trim(text));
    return Fail(kBadAccessRule, fmt::format("{} is required, as text", name));
  }

  // Other fields only describe, but a switch that nobody took is misspelt or misplaced.
  [[nodiscard]] Result<> RefuseOtherSwitches(std::string_view hint) const {
    for (const auto& [name, member] : left_) {
      if (member.value.is_bool())
        return Fail(kBadAccessRule, fmt::format("{} means nothing here; {}", Quoted(member.key), hint));
    }
    return {};
  }

 private:
  std::map<std::string, simdjson::dom::key_value_pair> left_;
};

Result<AccessRule> ReadPolicy(RuleFields& fields) {
  Policy policy;
  for (const auto& [name, value] : kPolicySwitches) {
    if (const auto taken = fields.TakeSwitch(name, policy.*value); !taken) return Fail(taken);
  }
  for (const auto* name : kIdleSwitches) fields.Take(name);
  const auto rest = fields.RefuseOtherSwitches(
      "a policy has read, create, update, delete, breaksInheritance and publicRead");
  if (!rest) return Fail(rest);
  return policy;
}

constexpr std::string_view kRoleHint = R"(each entry of roles has "role", and may have "denied")";

Result<> ReadRoleEntry(simdjson::dom::element entry, Grant& grant) {
  auto fields = RuleFields::Of(entry, R"(each entry of roles, like {"role": "Viewer"},)");
  if (!fields) return Fail(fields);
  const auto name = fields->TakeName("role");
  if (!name) return Fail(name);
  bool denied = false;
  if (auto taken = fields->TakeSwitch("denied", denied); !taken) return taken;
  if (const auto role = FromName<Role>(*name)) {
    (denied ? grant.denied : grant.granted).push_back(*role);
  } else if (denied) {
    return Fail(kBadAccessRule, fmt::format("the denied role {} is not one of {}", Quoted(*name),
                                            Join(AllNames<Role>(), ", ")));
  }
  return fields->RefuseOtherSwitches(kRoleHint);
}

Result<AccessRule> ReadGrant(RuleFields& fields) {
  auto subject = fields.TakeName("accessObject");
  if (!subject) return Fail(subject);
  Grant grant{.subject = std::move(*subject)};
  simdjson::dom::array entries;
  if (const auto roles = fields.Take("roles"); !roles || roles->get(entries) != simdjson::SUCCESS) {
    return Fail(kBadAccessRule, R"(roles is required, as a list like [{"role": "Viewer"}])");
  }
  for (const auto entry : entries) {
    if (const auto read = ReadRoleEntry(entry, grant); !read) return Fail(read);
  }
  if (const auto rest = fields.RefuseOtherSwitches(kRoleHint); !rest) return Fail(rest);
  return grant;
}

bool LooksLikeRule(const Node& node, Result<RuleFields> fields) {
  return node.type.empty() || EqualsIgnoringCase(node.type.str(), kGrantType) ||
         EqualsIgnoringCase(node.type.str(), kPolicyType) ||
         (fields && (fields->Take("accessObject") || fields->Take("roles")));
}

// Both give the content of the rule that is left, or nothing.
std::string RestrictingContent(const Grant& grant) {
  if (grant.denied.empty()) return {};
  std::vector<std::string> roles;
  for (const Role role : grant.denied)
    roles.push_back(fmt::format(R"({{"role":"{}","denied":true}})", NameOf(role)));
  return fmt::format(R"({{"accessObject":{},"roles":[{}]}})", JsonString(grant.subject), Join(roles, ","));
}

std::string RestrictingContent(Policy policy) {
  policy.public_read = false;
  std::vector<std::string> members;
  for (const auto& [name, value] : kPolicySwitches) {
    if (policy.*value != Policy().*value) members.push_back(fmt::format(R"("{}":{})", name, policy.*value));
  }
  return members.empty() ? "" : fmt::format("{{{}}}", Join(members, ","));
}

}  // namespace

std::optional<Path> AccessScope(const Path& path) {
  const std::string_view text = path.str();
  for (auto at = text.find("/_"); at != std::string_view::npos; at = text.find("/_", at + 1)) {
    const auto rest = text.substr(at + 1);
    if (StartsWithIgnoringCase(rest, "_Access/") || EqualsIgnoringCase(rest, "_Policy")) {
      return Path::Trusted(text.substr(0, at));
    }
  }
  return std::nullopt;
}

Result<std::optional<AccessRule>> ParseAccessRule(const Node& node) {
  const auto scope = AccessScope(node.path);
  if (!scope) return std::nullopt;
  const bool is_policy = node.path.Parent() == *scope;

  simdjson::dom::parser parser;
  simdjson::dom::element content;
  Result<RuleFields> fields = Fail(kBadAccessRule, "a rule needs content");
  if (parser.parse(node.content).get(content) == simdjson::SUCCESS)
    fields = RuleFields::Of(content, "content");
  if (!is_policy && !LooksLikeRule(node, fields)) return std::nullopt;

  if (const auto type = is_policy ? kPolicyType : kGrantType; !EqualsIgnoringCase(node.type.str(), type)) {
    return Fail(kBadAccessRule,
                fmt::format("{} needs nodeType {}, not {}", is_policy ? "_Policy" : "a rule in _Access", type,
                            Quoted(node.type.str())));
  }
  if (!fields) return Fail(fields);
  auto rule = is_policy ? ReadPolicy(*fields) : ReadGrant(*fields);
  if (!rule) return Fail(rule, "content");
  return std::move(*rule);
}

Result<> CheckAccessRule(const Node& node) {
  if (const auto rule = ParseAccessRule(node); !rule) return Fail(rule);
  return {};
}

std::optional<Node> RestrictionsOf(const Node& rule) {
  const auto parsed = ParseAccessRule(rule);
  if (!parsed) return rule;  // Nobody can tell what it keeps out.
  if (!*parsed) return std::nullopt;
  Node left = rule;
  left.content = std::visit([](const auto& typed) { return RestrictingContent(typed); }, **parsed);
  if (left.content.empty()) return std::nullopt;
  // A rule that grants nothing stays as it is, so that keeping it writes nothing.
  return ParseAccessRule(left) == parsed ? rule : left;
}

}  // namespace weft::mesh
