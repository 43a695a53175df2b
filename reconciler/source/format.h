#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text.h"

namespace weft::source {

enum class Format : std::uint8_t { kJson, kYaml, kMarkdown, kCode };

struct Extension {
  std::string_view text;
  Format format;
};
inline constexpr auto kExtensions = std::to_array<Extension>({{".json", Format::kJson},
                                                              {".md", Format::kMarkdown},
                                                              {".yaml", Format::kYaml},
                                                              {".yml", Format::kYaml},
                                                              {".cs", Format::kCode}});

// By the last extension, in any case. Nullopt for a file that cannot be a node.
inline std::optional<Format> FormatOf(std::string_view file_name) {
  const auto dot = file_name.rfind('.');
  if (dot == std::string_view::npos) return std::nullopt;
  for (const auto& [text, format] : kExtensions) {
    if (EqualsIgnoringCase(file_name.substr(dot), text)) return format;
  }
  return std::nullopt;
}

// For a file that has a format.
constexpr std::string_view WithoutExtension(std::string_view file_name) {
  return file_name.substr(0, file_name.rfind('.'));
}

}  // namespace weft::source
