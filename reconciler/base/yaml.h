#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/result.h"

namespace weft {

// A JSON value with what its text said beyond the value. Places are JSON pointers: "/spec/ref/branch".
struct Document {
  std::shared_ptr<Json> value;
  // How each bare number and boolean was spelt, for fields that are text by definition (1.10, 007).
  std::map<std::string, std::string, std::less<>> spellings;
  // The line, from 1, of each key and item. Empty unless asked for.
  std::map<std::string, int, std::less<>> lines;
};

enum class Lines { kDrop, kKeep };

// The one conversion from YAML: 1.2 core scalars, anchors and merges, empty documents skipped, a repeated key
// an error. Takes UTF-8, with or without a BOM. Errors start with "line N: " where there is one.
Result<std::vector<Document>> ParseYaml(std::string_view text, Lines lines = Lines::kDrop);

// Block-style YAML that ParseYaml reads back as the same value.
std::string DumpYaml(const Json& value);

}  // namespace weft
