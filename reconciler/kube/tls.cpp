#include "kube/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <memory>
#include <vector>

namespace weft::kube {
namespace {

template <class T, auto Free>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;

Owned<BIO, BIO_free> OpenPem(const std::string& pem) {
  return Owned<BIO, BIO_free>(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
}

// Without it, OpenSSL asks for an encrypted key's password on the terminal.
int NoPassword(char*, int, int, void*) { return -1; }

std::vector<Owned<X509, X509_free>> ReadCertificates(const std::string& pem) {
  std::vector<Owned<X509, X509_free>> certificates;
  const auto input = OpenPem(pem);
  while (X509* next = PEM_read_bio_X509(input.get(), nullptr, NoPassword, nullptr))
    certificates.emplace_back(next);
  ERR_clear_error();  // The end of the text counts as one.
  return certificates;
}

Result<> PresentCertificate(SSL_CTX& context, const Config& config) {
  const auto chain = ReadCertificates(config.certificate);
  if (chain.empty()) return Fail(kInvalidConfig, "the client certificate is not PEM");
  const Owned<EVP_PKEY, EVP_PKEY_free> key(
      PEM_read_bio_PrivateKey(OpenPem(config.key).get(), nullptr, NoPassword, nullptr));
  if (!key) return Fail(kInvalidConfig, "the client key is not unencrypted PEM");
  if (SSL_CTX_use_cert_and_key(&context, chain.front().get(), key.get(), nullptr, /*override=*/1) != 1) {
    return Fail(kInvalidConfig, "the client key does not belong to the client certificate, or is too weak");
  }
  for (std::size_t i = 1; i < chain.size(); ++i) SSL_CTX_add1_chain_cert(&context, chain[i].get());
  return {};
}

int VerifyAndExplain(X509_STORE_CTX* chain, void* rejection) {
  if (X509_verify_cert(chain) == 1) return 1;
  *static_cast<std::string*>(rejection) = X509_verify_cert_error_string(X509_STORE_CTX_get_error(chain));
  return 0;
}

Result<> RequireServer(SSL_CTX& context, const Config& config, std::string& rejection) {
  if (config.ca.empty()) {
    SSL_CTX_set_default_verify_paths(&context);
  } else {
    const auto authorities = ReadCertificates(config.ca);
    if (authorities.empty()) return Fail(kInvalidConfig, "the certificate authority is not PEM");
    for (const auto& authority : authorities)
      X509_STORE_add_cert(SSL_CTX_get_cert_store(&context), authority.get());
  }
  X509_VERIFY_PARAM* wanted = SSL_CTX_get0_param(&context);
  // A cluster's authority may be an intermediate one.
  X509_VERIFY_PARAM_set_flags(wanted, X509_V_FLAG_PARTIAL_CHAIN);
  const char* name = config.server_name.c_str();
  if (config.server_name.empty() || (X509_VERIFY_PARAM_set1_ip_asc(wanted, name) != 1 &&
                                     X509_VERIFY_PARAM_set1_host(wanted, name, 0) != 1)) {
    return Fail(kInvalidConfig, "the server has no name to verify");
  }
  SSL_CTX_set_cert_verify_callback(&context, VerifyAndExplain, &rejection);
  SSL_CTX_set_verify(&context, SSL_VERIFY_PEER, nullptr);
  return {};
}

}  // namespace

Result<> ConfigureTls(SSL_CTX& context, const Config& config, std::string& rejection) {
  SSL_CTX_set_min_proto_version(&context, TLS1_2_VERSION);
  if (!config.certificate.empty()) {
    if (auto presented = PresentCertificate(context, config); !presented) return presented;
  }
  return config.skip_verification ? Result<>() : RequireServer(context, config, rejection);
}

}  // namespace weft::kube
