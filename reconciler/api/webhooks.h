#pragma once

#include <functional>
#include <mutex>

#include "api/http.h"
#include "resource/feed.h"

namespace weft::api {

inline constexpr Reason kBadSignature{"BadSignature"};
inline constexpr Reason kWebhookUnavailable{"WebhookUnavailable"};

// Has a source fetch now, on whichever replica reconciles it.
using RequestPass = std::function<Result<>(const resource::Key&)>;

// Thread-safe.
class Webhooks {
 public:
  Webhooks(const resource::Feed& sources, resource::Secrets& secrets, RequestPass request_pass)
      : sources_(sources), secrets_(secrets), request_pass_(std::move(request_pass)) {}

  // Asks for a pass if the request carries GitHub's or Gitea's signature, or GitLab's token. An unknown
  // source, one without a secret and a wrong signature are the same kBadSignature; the log tells them apart.
  Result<> Receive(const resource::Key& source, const Request& request);

 private:
  Result<std::string> SecretOf(const resource::Manifest& source);

  const resource::Feed& sources_;
  resource::Secrets& secrets_;
  RequestPass request_pass_;
  std::mutex reading_secret_;  // Anyone can send a webhook, so they reach the API server one at a time.
};

}  // namespace weft::api
