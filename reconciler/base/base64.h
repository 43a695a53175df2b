#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weft {

// The standard alphabet, padded.
std::string EncodeBase64(std::string_view bytes);
// Skips white space, so that wrapped text reads too. Nullopt for anything else that is not base64.
std::optional<std::string> DecodeBase64(std::string_view text);

}  // namespace weft
