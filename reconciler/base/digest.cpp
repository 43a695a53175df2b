#include "base/digest.h"

#include <openssl/evp.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace weft {

std::string Hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  hex.reserve(bytes.size() * 2);
  for (const unsigned char byte : bytes) {
    hex += kDigits[byte >> 4];
    hex += kDigits[byte & 0xf];
  }
  return hex;
}

std::string Sha256Hex(std::string_view bytes) {
  std::string digest(32, '\0');
  EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(digest.data()), nullptr,
             EVP_sha256(), nullptr);
  return Hex(digest);
}

std::string RandomHex(std::size_t bytes) {
  std::string random(bytes, '\0');
  constexpr std::size_t kMostAtOnce = 256;
  for (std::size_t at = 0; at < bytes; at += kMostAtOnce) {
    if (getentropy(&random[at], std::min(kMostAtOnce, bytes - at)) != 0)
      throw std::system_error(errno, std::generic_category(), "getentropy");
  }
  return Hex(random);
}

}  // namespace weft
