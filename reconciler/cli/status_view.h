#pragma once

#include <string>
#include <vector>

#include "action/inspect.h"
#include "cli/command.h"
#include "sync/inspect.h"

namespace weft::cli {

struct Overview {
  std::vector<sync::SourceSummary> sources;
  std::vector<action::ActionSummary> actions;

  static Result<Overview> Read(mesh::Snapshot& snapshot);
  static Overview Of(const resource::Feed& source_feed, const resource::Feed& action_feed);
  // Every source is Ready, and no action has Failed.
  [[nodiscard]] bool Healthy() const;
};

void PrintOverview(const Overview& overview, Output output);
std::string SourceText(const sync::SourceDetail& detail);
bool IsReady(const sync::SourceSummary& source);

}  // namespace weft::cli
