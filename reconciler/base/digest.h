#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace weft {

std::string Hex(std::string_view bytes);
std::string Sha256Hex(std::string_view bytes);
std::string RandomHex(std::size_t bytes);

}  // namespace weft
