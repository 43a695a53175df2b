#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <utility>

#include "base/result.h"

struct ssl_ctx_st;

namespace weft::api {

inline constexpr Reason kBadCertificate{"BadCertificate"};

// A server's certificate and key, which follow their files so that a renewal needs no restart.
class TlsIdentity {
 public:
  TlsIdentity(std::filesystem::path certificate, std::filesystem::path key)
      : certificate_(std::move(certificate)), key_(std::move(key)) {}

  // Fails only if the files have never been usable: a renewal that is half written leaves the old pair.
  Result<std::shared_ptr<ssl_ctx_st>> Current();

 private:
  const std::filesystem::path certificate_;
  const std::filesystem::path key_;
  std::mutex mutex_;
  std::pair<std::filesystem::file_time_type, std::filesystem::file_time_type> modified_;
  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace weft::api
