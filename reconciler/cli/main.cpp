#include "cli/program.h"

int main(int argc, char** argv) { return static_cast<int>(weft::cli::RunProgram(argc, argv)); }
