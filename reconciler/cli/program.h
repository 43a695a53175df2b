#pragma once

#include <string_view>

#include "cli/command.h"

namespace weft::cli {

std::string_view Version();

// Parses the command line and runs the command that it names.
ExitCode RunProgram(int argc, char** argv);

}  // namespace weft::cli
