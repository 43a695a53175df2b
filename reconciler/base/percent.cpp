#include "base/percent.h"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <optional>

namespace weft {
namespace {

std::optional<char> EscapedByteAt(std::string_view text, std::size_t at) {
  if (text[at] != '%') return std::nullopt;
  const auto digits = text.substr(at + 1, 2);
  unsigned char byte = 0;
  if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) return std::nullopt;
  return static_cast<char>(byte);
}

}  // namespace

std::string PercentEncoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    const bool plain = std::isalnum(c) != 0 || std::string_view("-._~").contains(static_cast<char>(c));
    encoded += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

std::string PercentDecoded(std::string_view text) {
  std::string decoded;
  decoded.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = EscapedByteAt(text, at);
    decoded += byte.value_or(text[at]);
    if (byte) at += 2;
  }
  return decoded;
}

bool HasStrayPercent(std::string_view text) {
  for (auto at = text.find('%'); at != std::string_view::npos; at = text.find('%', at + 1)) {
    if (!EscapedByteAt(text, at)) return true;
  }
  return false;
}

}  // namespace weft
