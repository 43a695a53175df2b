#include "action/rollout.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <tuple>

#include "action/objects.h"
#include "kube/client.h"

namespace weft::action {
namespace {

using kube::TextAt;

const Json* ConditionWith(const Json& object, std::string_view type, std::string_view status) {
  for (const Json& condition : ListAt(object, "/status/conditions")) {
    if (TextAt(condition, "/type") == type && TextAt(condition, "/status") == status) return &condition;
  }
  return nullptr;
}

std::string Explained(const Json& state) {
  const std::string message = Printable(Shortened(TextAt(state, "/message"), 1000));
  return TextAt(state, "/reason") + (message.empty() ? "" : ": " + message);
}

std::string ExitText(const Json& terminated) {
  return fmt::format("exited with code {} ({})", NumberAt(terminated, "/exitCode"), Explained(terminated));
}

std::string ContainerFault(const Json& container) {
  const Json::json_pointer waiting("/state/waiting");
  const Json::json_pointer ended("/state/terminated");
  const Json::json_pointer ended_before("/lastState/terminated");
  if (container.contains(ended) && NumberAt(container.at(ended), "/exitCode") != 0) {
    return ExitText(container.at(ended));
  }
  const std::string reason = TextAt(container, "/state/waiting/reason");
  if (reason.empty() || reason == "ContainerCreating" || reason == "PodInitializing") return "";
  return Explained(container.at(waiting)) +
         (container.contains(ended_before) ? "; it last " + ExitText(container.at(ended_before)) : "");
}

std::string PodFault(const Json& pod) {
  if (const Json* unscheduled = ConditionWith(pod, "PodScheduled", "False")) return Explained(*unscheduled);
  for (const char* list : {"/status/initContainerStatuses", "/status/containerStatuses"}) {
    for (const Json& container : ListAt(pod, list)) {
      if (std::string fault = ContainerFault(container); !fault.empty()) return fault;
    }
  }
  return "";
}

std::string PodDelay(const Json& pod) {
  if (!ConditionWith(pod, "Ready", "False")) return "";
  return TextAt(pod, "/status/phase") == "Running" ? "is running, but has not passed its readiness probe"
                                                   : "has not started";
}

bool HasEnded(const Json& pod) {
  const std::string phase = TextAt(pod, "/status/phase");
  return phase == "Succeeded" || phase == "Failed";
}

// The newest pod speaks, since the older ones may run the template that is being replaced.
std::string NewestPodSaying(std::span<const Json> pods, std::string (*saying)(const Json&)) {
  std::tuple<std::string, std::string, std::string> newest;  // Created, name, words.
  for (const Json& pod : pods) {
    std::string words = IsBeingDeleted(pod) || HasEnded(pod) ? "" : saying(pod);
    if (words.empty()) continue;
    newest = std::max(newest, {TextAt(pod, "/metadata/creationTimestamp"), TextAt(pod, "/metadata/name"),
                               std::move(words)});
  }
  const auto& [created, name, words] = newest;
  return words.empty() ? "" : fmt::format("pod {}: {}", name, words);
}

}  // namespace

std::optional<std::string> RolloutLag(const Json& deployment) {
  if (NumberAt(deployment, "/metadata/generation") > NumberAt(deployment, "/status/observedGeneration")) {
    return "the Deployment's controller has not seen the change";
  }
  const Json* stuck = ConditionWith(deployment, "Progressing", "False");
  if (stuck && TextAt(*stuck, "/reason") == "ProgressDeadlineExceeded") return Explained(*stuck);
  const auto wanted = NumberAt(deployment, "/spec/replicas");
  const auto updated = NumberAt(deployment, "/status/updatedReplicas");
  const auto all = NumberAt(deployment, "/status/replicas");
  const auto available = NumberAt(deployment, "/status/availableReplicas");
  if (updated < wanted) return fmt::format("{} of {} updated", updated, Counted(wanted, "replica"));
  if (all > updated) return Counted(all - updated, "old replica") + " still running";
  if (available < updated) return fmt::format("{} of {} available", available, Counted(updated, "replica"));
  return std::nullopt;
}

std::string RolloutCause(const Json& deployment, std::span<const Json> pods) {
  if (std::string fault = NewestPodSaying(pods, PodFault); !fault.empty()) return fault;
  if (const Json* refused = ConditionWith(deployment, "ReplicaFailure", "True")) return Explained(*refused);
  return NewestPodSaying(pods, PodDelay);
}

std::vector<std::string> LivingPods(std::span<const Json> pods) {
  std::vector<std::string> names;
  for (const Json& pod : pods) {
    if (!HasEnded(pod)) names.push_back(TextAt(pod, "/metadata/name"));
  }
  return names;
}

}  // namespace weft::action
