#pragma once

#include <prometheus/metric_family.h>

#include <vector>

namespace weft::metrics {

// The usual process_* metrics, as they are now.
std::vector<prometheus::MetricFamily> CollectProcessSeries();

}  // namespace weft::metrics
