#pragma once

#include <string>

#include "sync/report.h"

namespace weft::cli {

// A plan as a comment for a pull request: access changes first, then the rest, then a picture of the stages.
// It fits GitHub's limit, and no name in it can become markup.
std::string ReportMarkdown(const sync::Report& report);

}  // namespace weft::cli
