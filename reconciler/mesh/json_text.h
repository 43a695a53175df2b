#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Work on the text of JSON that a parser has accepted, so that content keeps its key order and its digits.
namespace weft::mesh {

// The text of the value of an object's member, counted from 0, with the space around it. Knowing that it is
// the last saves reading it.
std::string_view MemberText(std::string_view object, std::size_t index, bool is_last);

// A member of an object or an item of a list. It points into their text, and has no space around it.
struct JsonPart {
  std::string_view key;  // With its quotes and escapes. Empty in a list.
  std::string_view value;

  [[nodiscard]] std::string Name() const;
};
// A scalar has none.
std::vector<JsonPart> PartsOf(std::string_view json);

// With nothing between the tokens.
std::string MinifiedJson(std::string_view json);
// Minified JSON laid out for people, with two spaces a level after each `line_break`.
std::string IndentedJson(std::string_view json, std::string_view line_break = "\n");
// Indentation multiplies the size of deep content, so more than this is left minified in a file.
inline constexpr std::size_t kLargestIndentedJson = std::size_t{1} << 20;

// Where a string has the escape for NUL.
std::optional<std::size_t> FindEscapedNul(std::string_view json);

// With spaces in their place, so that everything else stays where it is.
std::string WithoutComments(std::string_view json);

// The same value on the same lines, as simdjson takes it: without comments, and with ".0" after each integer
// that 64 bits cannot hold.
std::string StrictJson(std::string_view json);

}  // namespace weft::mesh
