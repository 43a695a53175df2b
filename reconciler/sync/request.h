#pragma once

#include <stop_token>
#include <string>

#include "base/clock.h"
#include "mesh/builtin_types.h"
#include "resource/sync_source.h"
#include "source/tree.h"
#include "sync/tally.h"

namespace weft::sync {

// Another pass has committed for the source, or its partitions have changed hands: fetch and start again.
inline constexpr Reason kSuperseded{"Superseded"};

// All that a pass is given, besides the store and the tree.
struct Request {
  resource::Key source;
  resource::SyncSourceSpec spec;
  const mesh::BuiltinTypes& builtin;
  const Clock& clock;
  std::string manager;
  std::string confirm_prune;
  std::size_t max_files = source::kDefaultMaxFiles;

  // The state's serial from before the tree was fetched. It is what keeps a process that was paused from
  // moving the baseline back.
  std::string serial;
  Duration fetch_time{};
  // The tree is the baseline's, opened again to close open items. A fetch that has failed stays on record.
  bool revisit = false;
  // Put every open item, and every change, in the report.
  bool list_items = false;
  bool list_changes = false;

  std::stop_token stop;
  OnProgress progress = [](Phase, std::size_t, std::size_t) {};
};

// Differs whenever the same files would have to be treated differently.
std::string RulesOf(const Request& request);

inline Result<> CheckNotStopped(const std::stop_token& stop) {
  if (stop.stop_requested()) return Fail(kCancelled, "the pass was stopped");
  return {};
}

}  // namespace weft::sync
