#include "base/digest.h"

#include <openssl/sha.h>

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
  // Not EVP_Digest, whose providers cost every command 2 ms and an idle operator 2 MiB.
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256_CTX context;
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(reinterpret_cast<unsigned char*>(digest.data()), &context);
  return Hex(digest);
}

std::string RandomHex(std::size_t bytes) {
  std::random_device device;
  std::string random(bytes, '\0');
  for (char& byte : random) byte = static_cast<char>(device());
  return Hex(random);
}

}  // namespace weft
