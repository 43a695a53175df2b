#include "resource/condition.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/time_text.h"

namespace weft::resource {

const Condition* FindCondition(const Conditions& conditions, std::string_view type) {
  const auto found = std::ranges::find(conditions, type, &Condition::type);
  return found == conditions.end() ? nullptr : &*found;
}

void StampConditions(Conditions& conditions, const Conditions& before, std::int64_t generation,
                     WallTime now) {
  constexpr std::size_t kMaxMessage = 32000;  // Kubernetes allows 32,768.
  for (Condition& condition : conditions) {
    const Condition* old = FindCondition(before, condition.type);
    condition.observed_generation = generation;
    condition.message = Shortened(condition.message, kMaxMessage);
    condition.last_transition = old && old->status == condition.status
                                    ? old->last_transition
                                    : WallTime(std::chrono::floor<std::chrono::seconds>(now));
  }
}

void to_json(Json& json, const Condition& condition) {
  json = {{"type", condition.type},
          {"status", condition.status ? "True" : "False"},
          {"reason", condition.reason},
          {"message", condition.message},
          {"observedGeneration", condition.observed_generation},
          {"lastTransitionTime", FormatTime(condition.last_transition)}};
}

void from_json(const Json& json, Condition& condition) {
  condition = {.type = json.value("type", ""),
               .status = json.value("status", "") == "True",
               .reason = json.value("reason", ""),
               .message = json.value("message", ""),
               .observed_generation = json.value("observedGeneration", std::int64_t{0}),
               .last_transition = ParseTime(json.value("lastTransitionTime", "")).value_or(WallTime())};
}

}  // namespace weft::resource
