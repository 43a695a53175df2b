#pragma once

#include <string>

#include "cli/command.h"
#include "sync/attempt.h"
#include "sync/report.h"

namespace weft::cli {

// Each list is cut short, and says by how much; JSON has them whole.
std::string ReportText(const resource::Key& source, const sync::Report& report, sync::Intent intent);
std::string OpenItemsText(const sync::OpenItems& items, std::size_t limit);

void PrintReport(const resource::Key& source, const sync::Report& report, sync::Intent intent, Output output);

}  // namespace weft::cli
