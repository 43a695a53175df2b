#include "action/syntax.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "resource/dns_name.h"

namespace weft::action {
namespace {

bool IsDecimalDigit(char c) { return c >= '0' && c <= '9'; }
bool IsLowerOrDigit(char c) { return (c >= 'a' && c <= 'z') || IsDecimalDigit(c); }
bool IsDecimal(std::string_view text) { return !text.empty() && std::ranges::all_of(text, IsDecimalDigit); }

bool IsRepositoryPart(std::string_view text) {
  return !text.empty() && IsLowerOrDigit(text.front()) && IsLowerOrDigit(text.back()) &&
         std::ranges::all_of(text,
                             [](char c) { return IsLowerOrDigit(c) || std::string_view("._-").contains(c); });
}

bool IsRegistry(std::string_view text) {
  const auto colon = text.find(':');
  return resource::IsDnsName(FoldCase(text.substr(0, colon))) &&
         (colon == std::string_view::npos || IsDecimal(text.substr(colon + 1)));
}

}  // namespace

bool IsServiceName(std::string_view text) {
  return resource::IsDnsLabel(text) && !IsDecimalDigit(text.front());
}

bool IsHost(std::string_view text) {
  return resource::IsDnsName(text.substr(text.starts_with("*.") ? 2 : 0));
}

bool IsImageRepository(std::string_view text) {
  if (text.empty() || text.size() > 255) return false;
  const auto parts = Split(text, '/');
  const bool has_registry = parts.size() > 1 && IsRegistry(parts.front());
  return std::all_of(parts.begin() + (has_registry ? 1 : 0), parts.end(), IsRepositoryPart);
}

bool IsAbsolutePath(std::string_view text) {
  return text.starts_with('/') && !text.contains(' ') && Printable(text) == text;
}

bool IsQuantity(std::string_view text) {
  constexpr std::array<std::string_view, 16> kUnits{"",  "n", "u",  "m",  "k",  "M",  "G",  "T",
                                                    "P", "E", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  const auto number = text.substr(0, text.find_first_not_of("0123456789."));
  const auto unit = text.substr(number.size());
  const bool exponent = unit.size() > 1 && FoldCase(unit.front()) == 'e' && IsDecimal(unit.substr(1));
  return std::ranges::any_of(number, IsDecimalDigit) && std::ranges::count(number, '.') <= 1 &&
         (exponent || std::ranges::count(kUnits, unit) == 1);
}

bool IsVariableName(std::string_view text) {
  return !text.empty() && !IsDecimalDigit(text.front()) && std::ranges::all_of(text, [](char c) {
    return IsLowerOrDigit(FoldCase(c)) || std::string_view("_.-").contains(c);
  });
}

}  // namespace weft::action
