#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "api/http.h"
#include "mesh/viewer.h"

namespace weft::api {

inline constexpr Reason kBadToken{"Unauthorized"};
inline constexpr Reason kAuthenticationUnavailable{"AuthenticationUnavailable"};

inline constexpr std::string_view kAdminGroup = "weft:admins";

// Thread-safe.
class TokenSource {
 public:
  virtual ~TokenSource() = default;
  // The name and groups of a token's holder: known, unknown, or failed.
  virtual Result<std::optional<mesh::Viewer>> Identify(std::string_view token,
                                                       const std::stop_token& stop) = 0;
};

struct Authenticator {
  std::vector<std::shared_ptr<TokenSource>> sources;  // Asked in order.
  std::vector<std::string> admins;

  // Anonymous without an Authorization header. A token that no source knows is kBadToken, never Anonymous.
  [[nodiscard]] Result<mesh::Viewer> Authenticate(const Request& request) const;
};

}  // namespace weft::api
