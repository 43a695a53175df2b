#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

// "Case" is ASCII case throughout.
constexpr char FoldCase(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
std::string FoldCase(std::string_view text);
bool EqualsIgnoringCase(std::string_view a, std::string_view b);
bool StartsWithIgnoringCase(std::string_view text, std::string_view prefix);
// The byte order of the lower-cased texts.
std::weak_ordering CompareIgnoringCase(std::string_view a, std::string_view b);
std::size_t HashIgnoringCase(std::string_view text);

// The hash and the equality of a container whose keys match in any case.
struct Caseless {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return HashIgnoringCase(text); }
  bool operator()(std::string_view a, std::string_view b) const { return EqualsIgnoringCase(a, b); }
};

bool IsUtf8(std::string_view text);
std::string_view Trim(std::string_view text);
std::vector<std::string_view> Split(std::string_view text, char separator);
// Removes the first line from `text`, and gives it without its line feed.
std::string_view TakeLine(std::string_view& text);
// Removes the leading run of these characters from `text`, and gives it.
std::string_view TakeWhile(std::string_view& text, std::string_view characters);
std::string Join(const std::vector<std::string>& parts, std::string_view separator);

// Valid UTF-8 on one line: control characters and stray bytes are escaped.
std::string Printable(std::string_view text);
// At most `limit` bytes and an ellipsis, cut between characters.
std::string Shortened(std::string_view text, std::size_t limit);
// A user's text inside a message: printable, short and in double quotes.
std::string Quoted(std::string_view text);
// "1 node", "2 nodes".
std::string Counted(std::int64_t count, std::string_view noun);

}  // namespace weft
