#pragma once

#include <cstdint>

#include "resource/sync_source_status.h"

namespace weft::sync {

using resource::Outcome;

struct PassFacts {
  bool failed = false;
  std::int64_t invalid = 0;  // Open items, old ones included.
  std::int64_t blocked = 0;
  std::int64_t changed = 0;  // Nodes created, updated or pruned.
};

constexpr Outcome DecideOutcome(const PassFacts& facts) {
  if (facts.failed) return Outcome::kFailed;
  if (facts.invalid > 0) return Outcome::kImportedWithContentErrors;
  if (facts.blocked > 0) return Outcome::kImportedWithBlockedCreates;
  return facts.changed > 0 ? Outcome::kImported : Outcome::kUnchanged;
}

// Holding means "try this revision again", which can mend neither a broken file nor a type that lives
// elsewhere.
constexpr bool MayAdvanceBaseline(Outcome outcome) { return outcome != Outcome::kFailed; }

// A blocked create heals by itself; an invalid file needs a person.
constexpr bool IsReady(Outcome outcome) {
  return outcome != Outcome::kFailed && outcome != Outcome::kImportedWithContentErrors;
}

}  // namespace weft::sync
