#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "api/authenticator.h"
#include "base/clock.h"
#include "kube/client.h"

namespace weft::api {

// Asks the Kubernetes API server whose token it is, and remembers the answer for a few seconds.
class TokenReview final : public TokenSource {
 public:
  static constexpr Duration kRemembered = std::chrono::seconds(10);

  // With audiences, a token must have been issued for one of them; without, for the API server.
  TokenReview(const kube::Client& client, std::vector<std::string> audiences, const Clock& clock);

  Result<std::optional<mesh::Viewer>> Identify(std::string_view token, const std::stop_token& stop) override;

 private:
  struct Verdict {
    std::optional<mesh::Viewer> holder;
    Instant expires;
  };
  Result<std::optional<mesh::Viewer>> Ask(std::string_view token, const std::stop_token& stop) const;

  const kube::Client client_;
  const std::vector<std::string> audiences_;
  const Clock& clock_;
  std::mutex mutex_;
  std::condition_variable_any reviewed_;
  std::unordered_set<std::string> under_review_;  // Like the verdicts, by the digest of the token.
  std::unordered_map<std::string, Verdict> verdicts_;
};

}  // namespace weft::api
