#include "tests/fuzz/node_file.h"

void weft::fuzz::Check(std::string_view input) { CheckNodeFile("a.md", input); }
