#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/result.h"
#include "kube/transport.h"

namespace weft::kube {

// With kUnavailable and kCancelled, the reasons of every call. A message gives the request, the HTTP code and
// the server's own words.
inline constexpr Reason kUnauthorized{"Unauthorized"};  // 401
inline constexpr Reason kForbidden{"Forbidden"};        // 403
inline constexpr Reason kNotFound{"NotFound"};          // 404 for a namespace or a kind.
inline constexpr Reason kConflict{"Conflict"};  // 409: it exists already, or has another UID or version.
inline constexpr Reason kExpired{"Expired"};    // 410: list again.
inline constexpr Reason kRejected{"Rejected"};  // Any other 4xx: the same request will fail again.

inline constexpr std::string_view kFieldManager = "weft";

// The objects of one kind in one namespace: {"apps/v1", "deployments", "shop"}.
struct Collection {
  std::string api_version;
  std::string plural;
  std::string ns;  // Empty for a kind without namespaces, or to list all of them.
};

// Which of them a watch follows. What is empty does not narrow it.
struct Selection {
  std::string_view labels;
  std::string_view name;
};

enum class DryRun { kNo, kYes };
enum class PatchType { kMerge, kStrategic, kJson };

struct PatchOptions {
  PatchType type = PatchType::kMerge;
  DryRun dry_run = DryRun::kNo;
  std::string_view subresource;  // "status"
};

// Thread-safe. Every call waits out a 429 as the server asks, within its timeout, and ends when stopped.
// Writes give the object as the server then has it.
class Client {
 public:
  explicit Client(std::shared_ptr<Transport> transport, Duration timeout = std::chrono::seconds(30));

  // The same connections, with another limit on each call.
  [[nodiscard]] Client WithTimeout(Duration timeout) const { return Client(transport_, timeout); }

  // Found, absent or failed. Only a 404 that names the object means absent, here and below.
  Result<std::optional<Json>> Get(const Collection& collection, std::string_view name,
                                  std::stop_token stop = {}) const;
  // Every page, or an error. Items of built-in kinds come without `kind` and `apiVersion`.
  Result<std::vector<Json>> List(const Collection& collection, std::string_view label_selector,
                                 std::stop_token stop = {}) const;
  // Hands over the items page by page, and gives the version to watch from. After an error they are partial.
  Result<std::string> ForEach(const Collection& collection, std::string_view label_selector,
                              const std::function<void(Json&)>& visit, std::stop_token stop = {}) const;

  Result<Json> Create(const Collection& collection, const Json& object, std::stop_token stop = {}) const;
  // Replaces the object if it still has the resourceVersion in `object`; otherwise kConflict.
  Result<Json> Update(const Collection& collection, std::string_view name, const Json& object,
                      std::stop_token stop = {}) const;
  // Server-side and forced, as kFieldManager. A field that the server does not know is kRejected.
  Result<Json> Apply(const Collection& collection, std::string_view name, const Json& object,
                     DryRun dry_run = DryRun::kNo, std::stop_token stop = {}) const;
  // Nullopt when the object is absent. A patch that holds metadata.resourceVersion is kConflict unless the
  // object has it; one that holds another object's metadata.uid is kConflict or kRejected.
  Result<std::optional<Json>> Patch(const Collection& collection, std::string_view name, const Json& patch,
                                    const PatchOptions& options = {}, std::stop_token stop = {}) const;
  // False when the object is absent; kConflict when the name now has another UID. Dependents are deleted in
  // the background, and finalizers may keep the object for a while.
  Result<bool> Delete(const Collection& collection, std::string_view name, std::string_view uid,
                      DryRun dry_run = DryRun::kNo, std::stop_token stop = {}) const;

  // Hands over each change after `version`: its type (ADDED, MODIFIED, DELETED or BOOKMARK) and its object.
  // Succeeds when the server ends the watch, after about `length`. An expired version is kExpired.
  using WatchVisitor = std::function<void(std::string_view type, Json& object)>;
  Result<> Watch(const Collection& collection, Selection selection, std::string_view version,
                 std::chrono::seconds length, const WatchVisitor& visit, std::stop_token stop) const;

 private:
  Result<Response> Exchange(Request request, Duration timeout, std::stop_token stop) const;
  Result<Json> Call(const Request& request, std::stop_token stop) const;
  Result<std::optional<Json>> CallUnlessAbsent(const Request& request, std::stop_token stop) const;

  std::shared_ptr<Transport> transport_;
  Duration timeout_;
};

// The text at a JSON pointer ("/metadata/uid"), or "" when there is none.
std::string TextAt(const Json& object, const std::string& pointer);

}  // namespace weft::kube
