#include "action/objects.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "kube/client.h"

namespace weft::action {

std::string ApiVersionOf(ObjectKind kind) {
  return std::array{"v1", "apps/v1", "v1", "networking.k8s.io/v1"}[static_cast<std::size_t>(kind)];
}

std::string PluralOf(ObjectKind kind) {
  return std::array{"persistentvolumeclaims", "deployments", "services",
                    "ingresses"}[static_cast<std::size_t>(kind)];
}

ObjectId ClaimId(const WorkloadId& workload, std::string_view volume) {
  return {ObjectKind::kClaim, fmt::format("{}-{}", workload.name, volume)};
}

Json OwnLabels(const WorkloadId& workload) {
  return {{"app.kubernetes.io/managed-by", "weft"}, {"weft.dev/record", workload.name}};
}

std::string OwnSelector(const WorkloadId& workload) {
  std::vector<std::string> terms;
  const Json labels = OwnLabels(workload);
  for (const auto& label : labels.items())
    terms.push_back(label.key() + '=' + label.value().get<std::string>());
  return Join(terms, ",");
}

bool IsOwn(const WorkloadId& workload, const Json& object) {
  const Json labels = OwnLabels(workload);
  for (const auto& label : labels.items()) {
    const auto pointer = Json::json_pointer("/metadata/labels") / label.key();
    if (label.value() != kube::TextAt(object, pointer.to_string())) return false;
  }
  return true;
}

Error NotOwned(const WorkloadId& workload, const ObjectId& id) {
  return {kNotOwned, fmt::format("{} in the namespace {} is not Weft's: it lacks the labels {}", id.str(),
                                 workload.ns, OwnSelector(workload))};
}

std::int64_t NumberAt(const Json& object, const std::string& pointer) {
  const Json::json_pointer place(pointer);
  return object.contains(place) && object.at(place).is_number() ? object.at(place).get<std::int64_t>() : 0;
}

const Json& ListAt(const Json& object, const char* pointer) {
  static const Json kEmpty = Json::array();
  const Json::json_pointer place(pointer);
  return object.contains(place) && object.at(place).is_array() ? object.at(place) : kEmpty;
}

bool IsBeingDeleted(const Json& object) {
  return !kube::TextAt(object, "/metadata/deletionTimestamp").empty();
}

}  // namespace weft::action
