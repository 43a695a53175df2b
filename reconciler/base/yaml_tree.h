#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace weft {

inline constexpr Reason kRepeatedKey{"RepeatedKey"};

// Both hold for a whole text, with its aliases expanded.
inline constexpr std::size_t kMaxYamlValues = 1'000'000;
inline constexpr std::size_t kMaxYamlBytes = std::size_t{32} << 20;

// A YAML value as it was written. An alias shares the value of its anchor, so it costs no memory.
struct YamlValue {
  enum class Kind : std::uint8_t { kNull, kBoolean, kNumber, kText, kList, kMapping };
  struct Child {
    std::string key;  // Empty in a list.
    int line = 0;
    const YamlValue* value = nullptr;
  };

  Kind kind = Kind::kNull;
  int line = 0;
  std::string text;             // Of a scalar: for a number or boolean, its spelling.
  std::vector<Child> children;  // In the order written, then those that `<<` brings.
  bool flow = false;            // A list or a mapping in brackets.

  // The child whose key is this in any case, or null.
  [[nodiscard]] const Child* Find(std::string_view key) const;
};

// What a bare scalar is by the YAML 1.2 core schema. What a double cannot hold (.inf, .nan, 1e999) is text.
YamlValue::Kind KindOfBare(std::string_view text);

// The documents of a YAML text that are not empty.
class YamlTree {
 public:
  // Errors start with "line N: ", counted from `first_line`.
  static Result<YamlTree> Parse(std::string_view bytes, int first_line = 1);
  YamlTree(YamlTree&&) = default;
  YamlTree& operator=(YamlTree&&) = default;

  [[nodiscard]] std::span<const YamlValue* const> documents() const { return documents_; }
  // Fails for what is valid YAML but means nothing in JSON: a custom tag, or a key that is not a scalar. Such
  // a tree still tells what kind of file it is, and should be used for no more.
  [[nodiscard]] const Result<>& convertible() const { return convertible_; }

 private:
  class Builder;
  YamlTree() = default;

  std::deque<YamlValue> values_;
  std::vector<const YamlValue*> documents_;
  Result<> convertible_;
};

// Asked about each bare number and boolean, with the keys that lead to it (an empty one for a list's item).
// True makes it text, as spelt.
using KeepsSpelling = std::function<bool(std::span<const std::string_view>)>;

// Appends the value as minified JSON. Keys keep their order, and numbers their digits.
void AppendJson(std::string& json, const YamlValue& value, const KeepsSpelling& keeps_spelling = {});

}  // namespace weft
