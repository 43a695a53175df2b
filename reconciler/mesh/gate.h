#pragma once

#include <optional>
#include <stop_token>

#include "mesh/reads.h"
#include "mesh/writes.h"

namespace weft::mesh {

// What the index lists for the viewer at exactly this path, by its first answer. No answer in 30 seconds is
// kTimeout, and never taken for absence.
Result<std::optional<StoredNode>> LookUp(Index& index, const Viewer& viewer, const Path& path,
                                         const std::stop_token& stop);

// The way to write to a node that may not exist. For an absent one it gives nullopt, and neither calls
// `writes` nor opens a breaker window, which would suppress updates of a node that is about to be created.
Result<std::optional<Written>> UpdateIfPresent(Index& index, Writes& writes, const Viewer& viewer,
                                               const Path& path, const Edit& edit,
                                               const WriteOptions& options);

}  // namespace weft::mesh
