#include "api/problems.h"

#include <algorithm>
#include <array>
#include <optional>

#include "api/authenticator.h"
#include "api/webhooks.h"
#include "apps/tiles.h"
#include "mesh/draft.h"
#include "mesh/mesh.h"

namespace weft::api {
namespace {

// Every other reason is a failure on our side.
constexpr auto kStatuses = std::to_array<std::pair<Reason, int>>({
    {kBadRequest, 400},
    {kSyntax, 400},
    {kEncoding, 400},
    {kLimitExceeded, 400},
    {mesh::kBadPath, 400},
    {mesh::kInvalidQuery, 400},
    {mesh::kUnanchoredQuery, 400},
    {kBadToken, 401},
    {kBadSignature, 401},
    {apps::kSignInRequired, 401},
    {mesh::kAccessDenied, 403},
    {mesh::kAccessRevoked, 403},
    {mesh::kNodeNotFound, 404},
    {kNoSuchRoute, 404},
    {kMethodNotAllowed, 405},
    {mesh::kManagedBySource, 409},
    {mesh::kTypeInUse, 409},
    {mesh::kPreconditionFailed, 412},
    {kBodyTooLarge, 413},
    {mesh::kNodeTooLarge, 413},
    {kInvalidField, 422},
    {mesh::kBadAccessRule, 422},
    {mesh::kTypeNotRegistered, 422},
    {apps::kNotAPage, 422},
    {mesh::kTooManyWatches, 503},
});

std::optional<int> StatusOf(Reason reason) {
  const auto found = std::ranges::find(kStatuses, reason, &std::pair<Reason, int>::first);
  return found == kStatuses.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

bool IsRefusal(Reason reason) { return StatusOf(reason).value_or(404) != 404; }

bool IsFailure(Reason reason) { return !StatusOf(reason); }

Response ProblemFor(const Error& error) {
  const auto status = StatusOf(error.reason);
  Response response = status ? Problem(*status, error)
                             : Problem(503, {error.reason, "try again; the server's log has the cause"});
  if (response.status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (response.status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

}  // namespace weft::api
