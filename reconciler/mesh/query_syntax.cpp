#include "mesh/query_syntax.h"

#include <algorithm>

namespace weft::mesh {
namespace {

bool EscapeStartsAt(std::string_view text, std::size_t i) {
  return text[i] == '\\' && i + 1 < text.size() && std::string_view("\\\"'*").contains(text[i + 1]);
}

// Follows quotes through a text, one character at a time.
class QuoteState {
 public:
  [[nodiscard]] bool open() const { return quote_ != 0; }
  // Whether text[i] opens or closes a quote. An apostrophe inside a word, as in O'Brien, does not open one.
  bool Toggles(std::string_view text, std::size_t i) {
    const bool starts_word = i == 0 || std::string_view(":|<>=,. \t\r\n").contains(text[i - 1]);
    if (open() ? text[i] != quote_ : !(text[i] == '"' || (text[i] == '\'' && starts_word))) return false;
    quote_ = open() ? '\0' : text[i];
    return true;
  }

 private:
  char quote_ = 0;
};

std::string UnquotePart(std::string_view part, bool as_pattern) {
  std::string text;
  QuoteState quotes;
  for (std::size_t i = 0; i < part.size(); ++i) {
    const bool escaped = EscapeStartsAt(part, i);
    if (escaped) {
      ++i;
    } else if (quotes.Toggles(part, i)) {
      continue;
    }
    if (as_pattern && (part[i] == '\\' || (escaped && part[i] == '*'))) text += '\\';
    text += part[i];
  }
  return text;
}

}  // namespace

Result<std::vector<std::string_view>> SplitUnquoted(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  QuoteState quotes;
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (EscapeStartsAt(text, i)) {
      ++i;
    } else if (!quotes.Toggles(text, i) && !quotes.open() && separators.contains(text[i])) {
      parts.push_back(text.substr(start, i - start));
      start = i + 1;
    }
  }
  if (quotes.open()) return Fail(kInvalidQuery, "a quote is not closed in " + Quoted(text.substr(start)));
  parts.push_back(text.substr(start));
  return parts;
}

std::string UnquotePattern(std::string_view part) { return UnquotePart(part, true); }

std::string UnquoteText(std::string_view part) { return UnquotePart(part, false); }

std::string QuotePattern(std::string_view pattern, std::string_view also_quoted) {
  const auto special = [&](char c) {
    return std::string_view(" \t\r\n\"'|<>=").contains(c) || also_quoted.contains(c);
  };
  const bool typographic = pattern.starts_with("“") || pattern.starts_with("„");
  if (!pattern.empty() && !typographic && std::ranges::none_of(pattern, special)) return std::string(pattern);
  std::string quoted = "\"";
  for (const char c : pattern) {
    if (c == '"') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

}  // namespace weft::mesh
