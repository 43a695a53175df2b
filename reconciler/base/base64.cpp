#include "base/base64.h"

#include <openssl/evp.h>

namespace weft {

std::string EncodeBase64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> DecodeBase64(std::string_view text) {
  std::string packed(text);
  std::erase_if(packed, [](char c) { return std::string_view(" \t\r\n").contains(c); });
  const auto first_pad = packed.find('=');
  const std::size_t padding = first_pad == std::string::npos ? 0 : packed.size() - first_pad;
  if (packed.size() % 4 != 0 || padding > 2 || (padding > 0 && !packed.ends_with('='))) return std::nullopt;
  std::string bytes(packed.size() / 4 * 3, '\0');
  const int size =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(packed.data()), static_cast<int>(packed.size()));
  if (size != std::ssize(bytes)) return std::nullopt;
  bytes.resize(bytes.size() - padding);
  return bytes;
}

}  // namespace weft
