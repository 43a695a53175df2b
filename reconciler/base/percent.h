#pragma once

#include <string>
#include <string_view>

namespace weft {

// Safe in any part of a URL.
std::string PercentEncoded(std::string_view text);
// A % without two hexadecimal digits stays as it is.
std::string PercentDecoded(std::string_view text);
bool HasStrayPercent(std::string_view text);

}  // namespace weft
