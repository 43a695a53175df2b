#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <unordered_map>

#include "api/authenticator.h"
#include "base/clock.h"

namespace weft::api {

inline constexpr Reason kBadTokenFile{"BadTokenFile"};

// Kubernetes' static token file: lines of `token,user,uid,"group,group"`. It is read again at most once a
// second.
class TokenFile final : public TokenSource {
 public:
  // Any fault fails here. Later, a faulty line is logged and names nobody while the others go on working, so
  // that a slip neither locks everyone out nor keeps a removed token alive.
  static Result<std::shared_ptr<TokenFile>> Open(std::filesystem::path file, const Clock& clock);
  TokenFile(std::filesystem::path file, const Clock& clock) : file_(std::move(file)), clock_(clock) {}

  Result<std::optional<mesh::Viewer>> Identify(std::string_view token, const std::stop_token& stop) override;

 private:
  // Gives the first fault of a file that has changed.
  Result<> Reload();
  Result<> AddLine(std::string_view line);

  const std::filesystem::path file_;
  const Clock& clock_;
  std::mutex mutex_;
  Instant next_read_;
  Result<std::string> text_;
  // By digest, so that the time a lookup takes says nothing of any token.
  std::unordered_map<std::string, mesh::Viewer> holders_;
};

}  // namespace weft::api
