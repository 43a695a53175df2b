#pragma once

#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/result.h"

namespace weft {

// Go's syntax, as Kubernetes uses it, without a sign: "90s", "1h30m", "1.5h", "250ms". At most ten years.
Result<Duration> ParseDuration(std::string_view text);
std::string FormatDuration(Duration duration);

// RFC 3339. A time without a zone is refused, since it names no instant.
Result<WallTime> ParseTime(std::string_view text);
std::string FormatTime(WallTime time);       // 2027-01-02T12:00:00Z
std::string FormatMicroTime(WallTime time);  // 2027-01-02T12:00:00.000000Z

}  // namespace weft
