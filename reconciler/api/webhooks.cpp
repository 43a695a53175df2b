#include "api/webhooks.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "base/digest.h"
#include "base/log.h"
#include "base/text.h"
#include "resource/sync_source.h"

namespace weft::api {
namespace {

std::string HmacSha256Hex(std::string_view key, std::string_view bytes) {
  std::string mac(32, '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
       reinterpret_cast<unsigned char*>(mac.data()), nullptr);
  return Hex(mac);
}

bool IsSignedWith(const Request& request, std::string_view secret) {
  // Comparing digests keeps the time taken from telling how much of a guess was right.
  const auto has = [&](std::string_view header, std::string_view expected) {
    const auto given = request.Header(header);
    return given && Sha256Hex(*given) == Sha256Hex(expected);
  };
  const std::string mac = HmacSha256Hex(secret, request.body);
  return has("X-Hub-Signature-256", "sha256=" + mac) || has("X-Gitea-Signature", mac) ||
         has("X-Gitlab-Token", secret);
}

}  // namespace

Result<> Webhooks::Receive(const resource::Key& source, const Request& request) {
  if (!sources_.Complete()) return Fail(kWebhookUnavailable, "the sources have not been listed yet");
  if (const auto manifest = sources_.Find(source)) {
    const auto secret = SecretOf(*manifest);
    if (secret && IsSignedWith(request, *secret)) return request_pass_(source);
    if (!secret && secret.error().reason == kWebhookUnavailable) return Fail(secret);
    log::Info("a webhook was refused",
              {{"source", source.str()},
               {"cause", secret ? "its signature does not match" : secret.error().message}});
  }
  return Fail(kBadSignature,
              "expected X-Hub-Signature-256, X-Gitea-Signature or X-Gitlab-Token, made with the token in the "
              "webhookSecretRef of a source of this name");
}

Result<std::string> Webhooks::SecretOf(const resource::Manifest& source) {
  const auto spec = resource::ReadSyncSourceSpec(source);
  if (!spec) return Fail(spec);
  if (!spec->webhook_secret) return Fail(kBadSignature, "the source has no webhookSecretRef");
  const resource::Key key{source.key.ns, *spec->webhook_secret};

  const std::scoped_lock lock(reading_secret_);
  auto secret = secrets_.Get(key);
  if (!secret) return Fail(kWebhookUnavailable, secret.error().message);
  if (!*secret) return Fail(kBadSignature, "the Secret " + key.str() + " does not exist");
  // A value that was made with echo ends in a newline, which nobody types into a forge.
  const auto token = Trim((**secret)["token"]);
  if (token.empty()) return Fail(kBadSignature, "the Secret " + key.str() + " has no token");
  return std::string(token);
}

}  // namespace weft::api
