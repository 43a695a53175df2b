#pragma once

#include "mesh/writer.h"
#include "sync/decision.h"

namespace weft::sync {

// Writes roots, then the stages, then the roots whose types the stages brought, and prunes last. It takes the
// nodes out of the entries as it goes.
Result<> WriteNodes(mesh::Transaction& transaction, mesh::Writer& writer, Decision& decision,
                    const Request& request, PhaseTimer& timer);

}  // namespace weft::sync
