#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft::mesh {

// A filter's value: * is any text, \* and \\ are those characters, and letters match in any case.
class Pattern {
 public:
  explicit Pattern(std::string_view text);
  // The pattern that matches this text and no other.
  static std::string Escape(std::string_view text);

  // In time linear in the text, whatever the pattern.
  [[nodiscard]] bool Matches(std::string_view text) const;
  // The one text that it matches, as spelt; null if it has a star.
  [[nodiscard]] const std::string* Literal() const { return pieces_.size() == 1 ? &pieces_[0] : nullptr; }

 private:
  std::vector<std::string> pieces_;  // What lies between the stars.
};

}  // namespace weft::mesh
