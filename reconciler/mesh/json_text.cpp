#include "mesh/json_text.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <memory>
#include <nlohmann/json.hpp>
#include <tuple>

#include "base/json.h"
#include "base/text.h"

namespace weft::mesh {
namespace {

bool IsEscaped(std::string_view json, std::size_t at) {
  bool escaped = false;
  while (at > 0 && json[--at] == '\\') escaped = !escaped;
  return escaped;
}

std::size_t ClosingQuote(std::string_view json, std::size_t quote) {
  do {
    quote = json.find('"', quote + 1);
  } while (IsEscaped(json, quote));
  return quote;
}

// The next colon, comma or closing bracket of the object or list that `at` is directly in.
std::size_t NextSeparator(std::string_view json, std::size_t at) {
  for (int depth = 0;; ++at) {
    const char c = json[at];
    if (c == '"') {
      at = ClosingQuote(json, at);
    } else if (depth == 0 && (c == ':' || c == ',' || c == '}' || c == ']')) {
      return at;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      --depth;
    }
  }
}

bool IsWideInteger(std::string_view number) {
  const auto overflows = [&](auto value) {
    const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
    return error == std::errc::result_out_of_range && end == number.end();
  };
  return number.starts_with('-') ? overflows(std::int64_t{}) : overflows(std::uint64_t{});
}

}  // namespace

std::string_view MemberText(std::string_view object, std::size_t index, bool is_last) {
  std::size_t separator = object.find('{');
  for (std::size_t i = 0; i <= 2 * index; ++i) separator = NextSeparator(object, separator + 1);
  const std::size_t start = separator + 1;
  return object.substr(start, (is_last ? object.rfind('}') : NextSeparator(object, start)) - start);
}

std::string JsonPart::Name() const {
  if (key.contains('\\')) return Json::parse(key).get<std::string>();
  return std::string(key.empty() ? key : key.substr(1, key.size() - 2));
}

std::vector<JsonPart> PartsOf(std::string_view json) {
  json = Trim(json);
  std::vector<JsonPart> parts;
  if (!json.starts_with('{') && !json.starts_with('[')) return parts;
  std::string_view key;
  for (std::size_t start = 1, end = 0; start < json.size(); start = end + 1) {
    end = NextSeparator(json, start);
    const auto text = Trim(json.substr(start, end - start));
    if (json[end] == ':') {
      key = text;
    } else if (!text.empty()) {
      parts.push_back({key, text});
    }
  }
  return parts;
}

// Nodes are held in their hundreds of thousands, so the result is copied to have no spare capacity.
std::string MinifiedJson(std::string_view json) {
  const auto buffer = std::make_unique_for_overwrite<char[]>(json.size() + simdjson::SIMDJSON_PADDING);
  std::size_t length = 0;
  std::ignore = simdjson::minify(json.data(), json.size(), buffer.get(), length);
  return {buffer.get(), length};
}

std::string IndentedJson(std::string_view json, std::string_view line_break) {
  std::string text;
  std::size_t depth = 0;
  const auto new_line = [&] { (text += line_break).append(2 * depth, ' '); };
  for (std::size_t at = 0, end = 0; at < json.size(); at = end + 1) {
    const char c = json[at];
    const bool empty = json.substr(at, 2) == "{}" || json.substr(at, 2) == "[]";
    const bool opens = !empty && (c == '{' || c == '[');
    end = c == '"' ? ClosingQuote(json, at) : at + (empty ? 1 : 0);
    if (c == '}' || c == ']') {
      --depth;
      new_line();
    }
    text += json.substr(at, end + 1 - at);
    if (c == ':') text += ' ';
    if (opens) ++depth;
    if (opens || c == ',') new_line();
  }
  return text;
}

std::optional<std::size_t> FindEscapedNul(std::string_view json) {
  constexpr std::string_view kNul = "\\u0000";
  for (auto at = json.find(kNul); at != std::string_view::npos; at = json.find(kNul, at + 1)) {
    if (!IsEscaped(json, at)) return at;
  }
  return std::nullopt;
}

std::string WithoutComments(std::string_view json) {
  std::string blanked(json);
  for (auto at = json.find_first_of("\"/"); at != std::string_view::npos;
       at = json.find_first_of("\"/", at)) {
    if (json[at] == '"') {
      at = ClosingQuote(json, at) + 1;
      continue;
    }
    const std::size_t end = json[at + 1] == '*' ? json.find("*/", at + 2) + 2
                                                : std::min(json.find_first_of("\r\n", at), json.size());
    for (; at < end; ++at) {
      if (json[at] != '\n') blanked[at] = ' ';
    }
  }
  return blanked;
}

std::string StrictJson(std::string_view json) {
  const std::string blanked = WithoutComments(json);
  std::string strict;
  strict.reserve(json.size());
  for (std::string_view rest = blanked; !rest.empty();) {
    if (const auto number = TakeWhile(rest, "0123456789+-.eE"); !number.empty()) {
      strict += number;
      if (IsWideInteger(number)) strict += ".0";
    } else {
      const std::size_t length = rest.starts_with('"') ? ClosingQuote(rest, 0) + 1 : 1;
      strict += rest.substr(0, length);
      rest.remove_prefix(length);
    }
  }
  return strict;
}

}  // namespace weft::mesh
