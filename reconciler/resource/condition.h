#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/json.h"

namespace weft::resource {

struct Condition {
  std::string type;
  bool status = false;
  std::string reason;
  std::string message;
  std::int64_t observed_generation = 0;
  WallTime last_transition;
  bool operator==(const Condition&) const = default;
};
using Conditions = std::vector<Condition>;

const Condition* FindCondition(const Conditions& conditions, std::string_view type);

// Readies conditions for writing: each gets the generation, a bounded message, and a transition time that
// moves only when its status differs from the one before.
void StampConditions(Conditions& conditions, const Conditions& before, std::int64_t generation, WallTime now);

void to_json(Json& json, const Condition& condition);
void from_json(const Json& json, Condition& condition);

}  // namespace weft::resource
