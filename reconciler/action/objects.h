#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/json.h"
#include "base/names.h"
#include "base/result.h"

namespace weft::action {

inline constexpr Reason kNotOwned{"NotOwned"};

// The objects that one record describes. `name` is the record's id in lower case.
struct WorkloadId {
  std::string ns;
  std::string name;
  [[nodiscard]] std::string str() const { return ns + '/' + name; }
  auto operator<=>(const WorkloadId&) const = default;
};

// In the order in which they are applied: each may refer to those before it.
enum class ObjectKind { kClaim, kDeployment, kService, kIngress };
constexpr auto NamesOf(ObjectKind) {
  return std::array{"PersistentVolumeClaim", "Deployment", "Service", "Ingress"};
}
std::string ApiVersionOf(ObjectKind kind);
std::string PluralOf(ObjectKind kind);

struct ObjectId {
  ObjectKind kind = ObjectKind::kDeployment;
  std::string name;
  [[nodiscard]] std::string str() const { return std::string(NameOf(kind)) + '/' + name; }
  auto operator<=>(const ObjectId&) const = default;
};
using Objects = std::map<ObjectId, Json>;

ObjectId ClaimId(const WorkloadId& workload, std::string_view volume);

// The labels that mark an object as this workload's, and select its pods.
Json OwnLabels(const WorkloadId& workload);
std::string OwnSelector(const WorkloadId& workload);
bool IsOwn(const WorkloadId& workload, const Json& object);
// The error, as kNotOwned, for an object that is not.
Error NotOwned(const WorkloadId& workload, const ObjectId& id);

// The number or the list at a JSON pointer; 0 or an empty list when there is none.
std::int64_t NumberAt(const Json& object, const std::string& pointer);
const Json& ListAt(const Json& object, const char* pointer);
bool IsBeingDeleted(const Json& object);

}  // namespace weft::action
