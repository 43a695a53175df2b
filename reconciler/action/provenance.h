#pragma once

#include <optional>
#include <string>

#include "mesh/store.h"
#include "resource/key.h"

namespace weft::action {

// What the store knows of the source behind a record.

// The revision that the source last imported; empty when its status does not say.
Result<std::string> BaselineOf(mesh::Store& store, const resource::Key& source);

// Why the store does not hold what the source's revision says at a path, though the pass succeeded: the file
// is invalid, or it is gone and its prune is held. Nullopt when neither is so.
Result<std::optional<std::string>> Discrepancy(mesh::Store& store, const resource::Key& source,
                                               const mesh::Path& path);

}  // namespace weft::action
