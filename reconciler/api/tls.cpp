#include "api/tls.h"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <cstring>

#include "base/log.h"

namespace weft::api {
namespace {

std::unexpected<Error> FailWithTlsError(std::string_view what, const std::filesystem::path& file) {
  const auto code = ERR_get_error();
  const char* cause =
      ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  ERR_clear_error();
  return Fail(kBadCertificate, fmt::format("cannot use {} as the TLS {}: {}", file.string(), what,
                                           cause ? cause : "it is not PEM"));
}

Result<std::shared_ptr<SSL_CTX>> LoadTlsContext(const std::filesystem::path& certificate,
                                                const std::filesystem::path& key) {
  const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (!context) return FailWithTlsError("certificate", certificate);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(context.get(), SSL_MODE_ENABLE_PARTIAL_WRITE);
  // OpenSSL would otherwise ask the terminal for the password of an encrypted key.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate.c_str()) != 1) {
    return FailWithTlsError("certificate", certificate);
  }
  if (SSL_CTX_use_PrivateKey_file(context.get(), key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    return FailWithTlsError("key", key);
  }
  return context;
}

}  // namespace

Result<std::shared_ptr<SSL_CTX>> TlsIdentity::Current() {
  const std::scoped_lock lock(mutex_);
  std::error_code reported_by_loading;
  const std::pair modified(std::filesystem::last_write_time(certificate_, reported_by_loading),
                           std::filesystem::last_write_time(key_, reported_by_loading));
  if (context_ && modified == modified_) return context_;
  modified_ = modified;
  auto loaded = LoadTlsContext(certificate_, key_);
  if (loaded) return context_ = *loaded;
  if (!context_) return loaded;
  log::Warning("keeping the previous TLS certificate", {{"error", loaded.error().message}});
  return context_;
}

}  // namespace weft::api
