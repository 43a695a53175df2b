#pragma once

#include <compare>
#include <functional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "base/text.h"

namespace weft::mesh {

inline constexpr Reason kBadPath{"BadPath"};
inline constexpr std::size_t kMaxPathBytes = 1024;

// Where a node is. Paths keep their spelling, and compare, sort and hash as their lower-cased bytes.
// The empty path is no path: the type of an untyped node, or the parent of a root.
class Path {
 public:
  Path() = default;
  static Result<Path> Parse(std::string_view text);
  // For text that is known to be a path: a literal, a part of another path, or a value from the store.
  static Path Trusted(std::string_view text) { return Path(text); }

  [[nodiscard]] const std::string& str() const { return text_; }
  [[nodiscard]] bool empty() const { return text_.empty(); }
  [[nodiscard]] std::string Folded() const { return FoldCase(text_); }
  [[nodiscard]] std::string_view id() const { return std::string_view(text_).substr(text_.rfind('/') + 1); }
  [[nodiscard]] Path Parent() const;
  [[nodiscard]] Path Partition() const { return Path(std::string_view(text_).substr(0, text_.find('/'))); }

  [[nodiscard]] bool IsRoot() const { return !empty() && !text_.contains('/'); }
  [[nodiscard]] bool IsSatellite() const { return text_.contains("/_"); }
  [[nodiscard]] bool IsInHome() const { return text_.starts_with('~'); }
  // Whether this is `scope` or lies below it.
  [[nodiscard]] bool IsWithin(const Path& scope) const;

  bool operator==(const Path& other) const { return EqualsIgnoringCase(text_, other.text_); }
  std::weak_ordering operator<=>(const Path& other) const { return CompareIgnoringCase(text_, other.text_); }

 private:
  explicit Path(std::string_view text) : text_(text) {}
  std::string text_;
};

}  // namespace weft::mesh

template <>
struct std::hash<weft::mesh::Path> {
  std::size_t operator()(const weft::mesh::Path& path) const { return weft::HashIgnoringCase(path.str()); }
};
