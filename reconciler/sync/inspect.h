#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "mesh/store.h"
#include "resource/sync_source_status.h"
#include "sync/history.h"
#include "sync/open_items.h"

namespace weft::sync {

// What the store knows of sources, for `weft status` and the API. It needs no reconciler.

struct SourceSummary {
  resource::Key key;
  resource::SyncSourceStatus status;
};

struct SourceDetail {
  SourceSummary summary;
  OpenItems items;
  std::vector<HistoryRecord> history;  // Newest first.
};

Result<std::vector<SourceSummary>> ListSources(mesh::Snapshot& snapshot);
Result<std::optional<SourceDetail>> DescribeSource(mesh::Snapshot& snapshot, const resource::Key& key);

// {"namespace", "name", "status"}, and for the detail also "openItems" and "history".
void to_json(Json& json, const SourceSummary& summary);
void to_json(Json& json, const SourceDetail& detail);

}  // namespace weft::sync
