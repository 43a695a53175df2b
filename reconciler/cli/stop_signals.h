#pragma once

#include <stop_token>

namespace weft::cli {

// Stopped by the first SIGINT or SIGTERM; the process ends at a second one, and within 5 s in any case. Call
// it before any other thread starts.
std::stop_token StopOnSignals();

}  // namespace weft::cli
