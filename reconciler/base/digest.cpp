#include "base/digest.h"

#include <openssl/evp.h>

#include <random>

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
  std::random_device device;
  std::string random(bytes, '\0');
  for (char& byte : random) byte = static_cast<char>(device());
  return Hex(random);
}

}  // namespace weft
