#include "api/authenticator.h"

#include <algorithm>

#include "base/text.h"

namespace weft::api {

Result<mesh::Viewer> Authenticator::Authenticate(const Request& request) const {
  constexpr std::string_view kScheme = "Bearer ";
  const auto header = request.Header("Authorization");
  if (!header) return mesh::Viewer::Anonymous();
  if (!StartsWithIgnoringCase(*header, kScheme)) {
    return Fail(kBadToken, "the Authorization header must be Bearer, a space and a token");
  }
  for (const auto& source : sources) {
    auto holder = source->Identify(Trim(header->substr(kScheme.size())), request.stop);
    if (!holder) return Fail(holder);
    if (!*holder) continue;
    mesh::Viewer& viewer = **holder;
    viewer.admin =
        std::ranges::count(admins, viewer.name) + std::ranges::count(viewer.groups, kAdminGroup) > 0;
    return std::move(viewer);
  }
  return Fail(kBadToken, "the bearer token is not valid");
}

}  // namespace weft::api
