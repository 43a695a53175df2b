#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sync/state.h"

namespace weft::sync {

// The sentences that the report, status, logs and `weft explain` share.

std::string DescribeMassPrune(std::string_view digest);
// "12 nodes wait for the type Catalog/Product", and where the source itself has that type if it does.
std::string DescribeMissingType(const mesh::Path& type, const MissingType& missing);
std::string DescribePaths(std::span<const mesh::Path> paths);
// "2 ignored, 1 extension"
std::string DescribeSkipped(const std::map<std::string, std::int64_t>& skipped);
std::string ShortRevision(std::string_view revision);

// The warnings that hold for the baseline as a whole, whichever files a pass has read.
std::vector<std::string> StandingWarnings(const SourceState& state);

}  // namespace weft::sync
