#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "base/names.h"
#include "mesh/store.h"

namespace weft::sync {

// Why a node is or is not there.
struct Explanation {
  enum class Verdict { kInSync, kBlocked, kInvalid, kIgnored, kPreserved, kClaimed, kPruneHeld, kUnknown };
  mesh::Path path;
  bool exists = false;
  Verdict verdict = Verdict::kUnknown;
  std::optional<resource::Key> source;
  std::string file;
  std::string revision;
  std::string message;
  std::string advice;  // What to do.
};
constexpr auto NamesOf(Explanation::Verdict) {
  return std::array{"in sync",   "blocked", "invalid",    "ignored",
                    "preserved", "claimed", "prune held", "unknown"};
}

Result<Explanation> Explain(mesh::Snapshot& snapshot, const mesh::Path& path);

// {"path", "exists", "verdict", "message", "advice"}, and where known "source", "file" and "revision".
void to_json(Json& json, const Explanation& explanation);

}  // namespace weft::sync
