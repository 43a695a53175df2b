#include "mesh/query_pattern.h"

#include <cstring>
#include <span>

#include "base/text.h"

namespace weft::mesh {

Pattern::Pattern(std::string_view text) : pieces_(1) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '*') {
      if (pieces_.size() == 1 || !pieces_.back().empty()) pieces_.emplace_back();
      continue;
    }
    if (text.substr(i, 2) == "\\*" || text.substr(i, 2) == "\\\\") ++i;
    pieces_.back() += text[i];
  }
}

std::string Pattern::Escape(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    if (c == '*' || c == '\\') pattern += '\\';
    pattern += c;
  }
  return pattern;
}

bool Pattern::Matches(std::string_view text) const {
  const std::string& first = pieces_.front();
  const std::string& last = pieces_.back();
  if (pieces_.size() == 1) return EqualsIgnoringCase(text, first);
  if (text.size() < first.size() + last.size() || !StartsWithIgnoringCase(text, first) ||
      !EqualsIgnoringCase(text.substr(text.size() - last.size()), last)) {
    return false;
  }
  if (pieces_.size() == 2) return true;

  const std::string middle = FoldCase(text.substr(first.size(), text.size() - first.size() - last.size()));
  std::string_view rest = middle;
  for (const std::string& spelt : std::span(pieces_).subspan(1, pieces_.size() - 2)) {
    const std::string piece = FoldCase(spelt);
    // Unlike string_view::find, memmem is never quadratic.
    const auto* found =
        static_cast<const char*>(memmem(rest.data(), rest.size(), piece.data(), piece.size()));
    if (!found) return false;
    rest.remove_prefix(found - rest.data() + piece.size());
  }
  return true;
}

}  // namespace weft::mesh
