#pragma once

#include <stop_token>

namespace weft::cli {

// Stopped by the first SIGINT or SIGTERM; a second one ends the process at once. Call it before any other
// thread starts.
std::stop_token StopOnSignals();

}  // namespace weft::cli
