#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace weft::resource {

inline constexpr std::string_view kDefaultNamespace = "default";

// Names a resource of a known kind.
struct Key {
  std::string ns;
  std::string name;

  // "namespace/name", or a bare name in the default namespace.
  static Key From(std::string_view text) {
    const auto slash = text.find('/');
    if (slash == std::string_view::npos) return {std::string(kDefaultNamespace), std::string(text)};
    return {std::string(text.substr(0, slash)), std::string(text.substr(slash + 1))};
  }
  [[nodiscard]] std::string str() const { return ns + '/' + name; }
  auto operator<=>(const Key&) const = default;
};

}  // namespace weft::resource
