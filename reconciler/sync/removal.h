#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "mesh/store.h"
#include "sync/report.h"
#include "sync/request.h"

namespace weft::sync {

// Drops all that the store knows of a source, and leaves its nodes for a source of the same namespace to take
// over. With `manager`, a source that another has taken on is left alone. Says whether it dropped one.
Result<bool> Forget(mesh::Store& store, const resource::Key& source,
                    const std::optional<std::string>& manager, std::stop_token stop);

// Prunes all of a source's imported nodes, but for those that a claim, an edit or an instance keeps.
Result<Report> PruneEverything(mesh::Store& store, Request request);

}  // namespace weft::sync
