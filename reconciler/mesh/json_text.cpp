#include "mesh/json_text.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <memory>
#include <tuple>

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

// The next colon, comma or closing brace of the object that `at` is directly in.
std::size_t NextSeparator(std::string_view json, std::size_t at) {
  for (int depth = 0;; ++at) {
    const char c = json[at];
    if (c == '"') {
      at = ClosingQuote(json, at);
    } else if (depth == 0 && (c == ':' || c == ',' || c == '}')) {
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

JsonMembers MembersOf(std::string_view object) {
  JsonMembers members;
  for (std::size_t key = 1; key + 1 < object.size();) {
    const std::size_t value = NextSeparator(object, key) + 1;
    const std::size_t end = NextSeparator(object, value);
    members.emplace_back(object.substr(key, value - 1 - key), object.substr(value, end - value));
    key = end + 1;
  }
  return members;
}

// Nodes are held in their hundreds of thousands, so the result is copied to have no spare capacity.
std::string MinifiedJson(std::string_view json) {
  const auto buffer = std::make_unique_for_overwrite<char[]>(json.size() + simdjson::SIMDJSON_PADDING);
  std::size_t length = 0;
  std::ignore = simdjson::minify(json.data(), json.size(), buffer.get(), length);
  return {buffer.get(), length};
}

std::string IndentedJson(std::string_view json) {
  std::string text;
  std::size_t depth = 0;
  const auto new_line = [&] { (text += '\n').append(2 * depth, ' '); };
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

std::string StrictJson(std::string_view json) {
  std::string strict;
  strict.reserve(json.size());
  while (!json.empty()) {
    if (json.starts_with("//")) {
      json.remove_prefix(std::min(json.find_first_of("\r\n"), json.size()));
    } else if (json.starts_with("/*")) {
      const auto comment = json.substr(0, json.find("*/", 2) + 2);
      strict.append(std::ranges::count(comment, '\n'), '\n');
      json.remove_prefix(comment.size());
    } else if (const auto number = TakeWhile(json, "0123456789+-.eE"); !number.empty()) {
      strict += number;
      if (IsWideInteger(number)) strict += ".0";
    } else {
      const std::size_t length = json.starts_with('"') ? ClosingQuote(json, 0) + 1 : 1;
      strict += json.substr(0, length);
      json.remove_prefix(length);
    }
  }
  return strict;
}

}  // namespace weft::mesh
