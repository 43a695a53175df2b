#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mesh/store.h"
#include "resource/key.h"
#include "source/tree.h"
#include "sync/baseline.h"
#include "sync/census.h"
#include "sync/open_items.h"

namespace weft::sync {

// An Error as it is stored. An empty reason means none.
struct Failure {
  std::string reason;
  std::string message;

  static Failure Of(const Error& error) { return {std::string(error.reason.name()), error.message}; }
  explicit operator bool() const { return !reason.empty(); }
  bool operator==(const Failure&) const = default;
};

struct MissingType {
  std::int64_t waiting = 0;
  mesh::Path found_at;  // Where this very source has it, under another prefix.
  bool operator==(const MissingType&) const = default;
};

// What the store knows of one source. It is one record, whose size does not follow the number of nodes.
struct SourceState {
  std::string serial;   // Differs after every pass that commits. Empty before the first.
  std::string manager;  // The Coverage of the feed that runs it. Empty for the command line.
  source::Revision baseline;
  std::string rules;  // A digest of all, besides the files, that decided what the baseline means.
  mesh::Path partition;
  std::vector<std::string> ignore;
  Census census;

  std::map<mesh::Path, std::int64_t> owned;  // Its partitions, with the imported nodes stored in each.
  std::set<mesh::Path> contested;            // It has nodes for these, and may not write them.

  // What would let an open item close, kept here so that a pass need not read the items to find out.
  std::map<mesh::Path, MissingType> missing;
  std::vector<mesh::Path> held_types;
  std::string held_digest;
  std::set<mesh::Path> broken_rules;

  Outcome outcome = Outcome::kUnchanged;  // Of the last pass that committed.
  Failure failure;                        // Of the last pass, if it failed.
  source::Revision attempted;
  PerKind<resource::Sampled> items;
  std::vector<std::int64_t> stages;  // These three are of the last pass that planned any node.
  resource::Sampled cycles;
  resource::Sampled warnings;

  [[nodiscard]] std::int64_t Nodes() const;
  [[nodiscard]] Outcome LastOutcome() const { return failure ? Outcome::kFailed : outcome; }
};

// Whoever changes a source's state, open items or history holds this lock.
inline std::string SourceLock(const resource::Key& source) { return "source/" + source.str(); }

Result<std::optional<SourceState>> FindState(mesh::Snapshot& snapshot, const resource::Key& source);
// A source that the store does not know has the empty state.
Result<SourceState> LoadState(mesh::Snapshot& snapshot, const resource::Key& source);
Result<SourceState> LoadState(mesh::Store& store, const resource::Key& source);
Result<std::map<resource::Key, SourceState>> LoadAllStates(mesh::Snapshot& snapshot);
Result<> SaveState(mesh::Transaction& transaction, const resource::Key& source, const SourceState& state);
Result<> DeleteState(mesh::Transaction& transaction, const resource::Key& source);

}  // namespace weft::sync
