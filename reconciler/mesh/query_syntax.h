#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mesh/query.h"

namespace weft::mesh {

// How a term is written, before it has a meaning. Quotes keep separators from separating, and a backslash
// keeps a quote from quoting. \* and \\ stay as they are, for Pattern.

inline constexpr std::array<std::string_view, 5> kOperatorSigns{"", "<", "<=", ">", ">="};  // By Filter::Op.

// Splits at any of `separators` outside quotes. The parts keep their quotes, which must be closed.
Result<std::vector<std::string_view>> SplitUnquoted(std::string_view text, std::string_view separators);
// A part as a pattern: without its quotes, and with every backslash that is a character doubled.
std::string UnquotePattern(std::string_view part);
// A part as plain text.
std::string UnquoteText(std::string_view part);
// The inverse of UnquotePattern. It quotes only where that is needed.
std::string QuotePattern(std::string_view pattern, std::string_view also_quoted = {});

}  // namespace weft::mesh
