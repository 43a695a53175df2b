#pragma once

#include "metrics/metrics.h"
#include "resource/key.h"
#include "sync/report.h"

namespace weft::sync {

// Says what is new: a pass with nothing to do logs nothing, and a blocked create has no line of its own.
void LogPass(const resource::Key& source, const Report& report);

void CountPass(const metrics::Registry& registry, const resource::Key& source, const Report& report);

}  // namespace weft::sync
