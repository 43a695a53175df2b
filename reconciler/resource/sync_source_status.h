#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/names.h"
#include "resource/condition.h"

namespace weft::resource {

enum class Outcome {
  kFailed,
  kImportedWithContentErrors,
  kImportedWithBlockedCreates,
  kImported,
  kUnchanged
};
constexpr auto NamesOf(Outcome) {
  return std::array{"Failed", "ImportedWithContentErrors", "ImportedWithBlockedCreates", "Imported",
                    "Unchanged"};
}

inline constexpr std::size_t kSampleSize = 20;

// An exact count, and a line about each of the first kSampleSize.
struct Sampled {
  std::int64_t count = 0;
  std::vector<std::string> sample;
  bool operator==(const Sampled&) const = default;
};

// In JSON the fields are camelCase, a Sampled is {"count", "sample"}, and empty texts and lists are left out.
struct SyncSourceStatus {
  std::int64_t observed_generation = 0;
  std::string baseline;
  std::string last_attempted_revision;
  std::string last_handled_reconcile_at;
  std::optional<Outcome> outcome;
  std::int64_t nodes = 0;
  std::vector<std::int64_t> stages;             // At most 100: the last then counts all that follow.
  std::map<std::string, std::int64_t> skipped;  // By reason.
  Sampled blocked;
  Sampled invalid;
  Sampled preserved;
  Sampled prune_held;
  Sampled cycles;
  Sampled warnings;
  Conditions conditions;  // Ready, Reconciling, Stalled, Blocked, LiveEdits, PruneHeld.
  bool operator==(const SyncSourceStatus&) const = default;
};

void to_json(Json& json, const Sampled& sampled);
void from_json(const Json& json, Sampled& sampled);
void to_json(Json& json, const SyncSourceStatus& status);
// What cannot be read counts as no status: the store holds the truth.
SyncSourceStatus ReadSyncSourceStatus(const Json* json);

}  // namespace weft::resource
