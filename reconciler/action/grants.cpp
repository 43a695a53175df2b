#include "action/grants.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "resource/dns_name.h"

namespace weft::action {

Result<Grants> Grants::Parse(std::span<const std::string> pairs) {
  Grants grants;
  for (const std::string& pair : pairs) {
    const auto sides = Split(pair, '=');
    if (sides.size() != 2 || !std::ranges::all_of(sides, resource::IsDnsLabel)) {
      return Fail(kSyntax, Quoted(pair) + " is not two namespaces as FROM=TO, such as ops=shop");
    }
    grants.pairs_.emplace(sides[0], sides[1]);
  }
  return grants;
}

Result<> Grants::Check(const std::string& from, const std::string& to) const {
  if (pairs_.contains({from, to})) return {};
  return Fail(kNotGranted,
              fmt::format("actions in the namespace {0} may not change the namespace {1}; add "
                          "--grant {0}={1}, or {{from: {0}, to: {1}}} to the chart's actions.grants",
                          from, to));
}

}  // namespace weft::action
