#pragma once

#include <cstddef>
#include <string_view>

#include "base/result.h"

namespace weft {

constexpr std::string_view WithoutBom(std::string_view bytes) {
  constexpr std::string_view kBom = "\xef\xbb\xbf";
  return bytes.starts_with(kBom) ? bytes.substr(kBom.size()) : bytes;
}

// The text of a user's file, without its BOM. Bytes that are not UTF-8, or a NUL, are kEncoding.
Result<std::string_view> Utf8Text(std::string_view bytes);

// The line, from 1, of the byte at `offset`.
int LineAt(std::string_view text, std::size_t offset);
// "line 3: what".
std::unexpected<Error> FailAtLine(Reason reason, int line, std::string_view what);

}  // namespace weft
