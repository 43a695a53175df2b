#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "base/result.h"

namespace weft {

using Json = nlohmann::json;

inline constexpr int kMaxNesting = 128;

// Allows comments. An error gives its line. Nesting past kMaxNesting is kLimitExceeded.
Result<Json> ParseJson(std::string_view text);
// The same verdict, without building the value.
Result<> CheckJson(std::string_view text);
// Minified, or indented by `indent` spaces. Bytes that are not UTF-8 become U+FFFD.
std::string DumpJson(const Json& value, int indent = -1);
// The text as a JSON string, quotes included.
std::string JsonString(std::string_view text);
void AppendJsonString(std::string& json, std::string_view text);
// Whether two JSON texts without comments hold the same value, whatever their key order and escapes.
bool SameJson(std::string_view a, std::string_view b);

}  // namespace weft
