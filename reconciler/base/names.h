#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace weft {

// An enum gets its outward names from a function `NamesOf(Enum)` beside it, which lists them in order.
template <class Enum>
constexpr std::string_view NameOf(Enum value) {
  return NamesOf(Enum{})[static_cast<std::size_t>(value)];
}

template <class Enum>
std::optional<Enum> FromName(std::string_view name) {
  constexpr auto names = NamesOf(Enum{});
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (EqualsIgnoringCase(names[i], name)) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

template <class Enum>
std::vector<std::string> AllNames() {
  constexpr auto names = NamesOf(Enum{});
  return {names.begin(), names.end()};
}

}  // namespace weft
