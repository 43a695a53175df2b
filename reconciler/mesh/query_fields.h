#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "mesh/query.h"

namespace weft::mesh {

// One value of a field, valid during the callback that is given it.
struct FieldValue {
  enum class Kind { kNumber, kText, kObject };
  Kind kind;
  std::string_view text;  // A number as it is written; `true` and `false` are texts.
};

// Wide enough to tell all 64-bit integers apart. Nullopt unless the whole text is a decimal number.
std::optional<long double> NumberIn(std::string_view text);

// Looks into nodes. It keeps a parser's memory from one to the next, so it belongs to one thread.
class FieldReader {
 public:
  using Test = std::function<bool(const FieldValue&)>;

  FieldReader();
  ~FieldReader();

  // Whether `test` holds for one of a field's values. An array gives its elements; absent and null give none.
  bool Any(const StoredNode& stored, const FieldRef& field, const Test& test);
  // The part of the content that these fields name, in its own shape; empty for none.
  std::string Project(const std::string& content, std::span<const FieldRef> fields);

 private:
  struct Parser;
  Parser& Load(const std::string& content);
  std::unique_ptr<Parser> parser_;
};

}  // namespace weft::mesh
