#pragma once

#include "source/repositories.h"
#include "sync/report.h"
#include "sync/request.h"

namespace weft::sync {

enum class Intent { kImport, kPlan };

// Fetches and makes one pass, waiting for both, and starts again if another pass commits meanwhile. A failure
// is a report too. This is how a command syncs; the operator takes the same steps without waiting.
Report Attempt(mesh::Store& store, source::Repositories& repositories, const resource::Secret& credentials,
               Request request, Intent intent);

}  // namespace weft::sync
