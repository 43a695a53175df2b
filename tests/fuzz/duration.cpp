#include "base/time_text.h"
#include "tests/fuzz/fuzz.h"

void weft::fuzz::Check(std::string_view input) {
  if (const auto span = ParseDuration(input); Accepted(span)) {
    Require(*span >= Duration::zero() && ParseDuration(FormatDuration(*span)) == span);
  }
  if (const auto time = ParseTime(input); Accepted(time)) Require(ParseTime(FormatMicroTime(*time)) == time);
}
