#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>
#include <source_location>
#include <string_view>

#include "base/result.h"
#include "base/text.h"

namespace weft::fuzz {

// Each target defines this.
void Check(std::string_view input);

inline void Require(bool holds, std::source_location at = std::source_location::current()) {
  if (holds) return;
  fmt::print(stderr, "{}:{}: does not hold\n", at.file_name(), at.line());
  std::abort();
}

// Whatever the input, a refusal is one line of UTF-8, fit for a log or a status.
template <class T>
bool Accepted(const Result<T>& result) {
  if (!result)
    Require(!result.error().message.empty() && Printable(result.error().message) == result.error().message);
  return result.has_value();
}

}  // namespace weft::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  weft::fuzz::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
