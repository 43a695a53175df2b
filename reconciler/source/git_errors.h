#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/result.h"

namespace weft::source {

inline constexpr Reason kAuthenticationFailed{"AuthenticationFailed"};
inline constexpr Reason kInvalidCredentials{"InvalidCredentials"};
inline constexpr Reason kHostKeyRejected{"HostKeyRejected"};
inline constexpr Reason kCertificateRejected{"CertificateRejected"};
inline constexpr Reason kRedirected{"Redirected"};
inline constexpr Reason kUnreachable{"Unreachable"};
inline constexpr Reason kRepositoryNotFound{"RepositoryNotFound"};
inline constexpr Reason kRefNotFound{"RefNotFound"};
// An object that should be there is missing or damaged.
inline constexpr Reason kReadFailed{"ReadFailed"};
// Git failed for a cause that we do not recognise.
inline constexpr Reason kFetchFailed{"FetchFailed"};

// What git's complaint means. The message is one line without the secrets, and is the same each time that the
// same thing goes wrong, so that a status which quotes it does not change.
Error ExplainGitFailure(std::string_view complaint, std::span<const std::string> secrets);

}  // namespace weft::source
