#pragma once

#include <functional>
#include <optional>
#include <stop_token>

#include "mesh/reads.h"
#include "mesh/writes.h"

namespace weft::mesh {

// What the index lists for the viewer at exactly this path, by its first answer. No answer in 30 seconds is
// kTimeout, and never taken for absence.
Result<std::optional<StoredNode>> LookUp(Index& index, const Viewer& viewer, const Path& path,
                                         const std::stop_token& stop);

// The way to write to a node that may not exist. For an absent one it gives nullopt: it does not build the
// edit or call `writes`, and so opens no breaker window on a node that is about to be created.
Result<std::optional<Written>> UpdateIfPresent(Index& index, Writes& writes, const Viewer& viewer,
                                               const Path& path, const std::function<Result<Edit>()>& build,
                                               const WriteOptions& options);

}  // namespace weft::mesh
