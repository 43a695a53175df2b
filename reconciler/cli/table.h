#pragma once

#include <string>
#include <vector>

namespace weft::cli {

using TableRow = std::vector<std::string>;

// Aligns the columns, as kubectl does. Cells are made printable.
std::string FormatTable(const std::vector<TableRow>& rows, std::string_view indent = "");

}  // namespace weft::cli
