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

// Each member of a minified object, as the texts of its key and its value.
using JsonMembers = std::vector<std::pair<std::string, std::string>>;
JsonMembers MembersOf(std::string_view object);

// With nothing between the tokens.
std::string MinifiedJson(std::string_view json);
// Minified JSON laid out for people, with two spaces a level.
std::string IndentedJson(std::string_view json);

// Where a string has the escape for NUL.
std::optional<std::size_t> FindEscapedNul(std::string_view json);

// The same value on the same lines, as simdjson takes it: without comments, and with ".0" after each integer
// that 64 bits cannot hold.
std::string StrictJson(std::string_view json);

}  // namespace weft::mesh
