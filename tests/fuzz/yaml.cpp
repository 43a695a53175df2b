#include "base/yaml.h"

#include <nlohmann/json.hpp>

#include "tests/fuzz/node_file.h"

void weft::fuzz::Check(std::string_view input) {
  CheckNodeFile("a.yaml", input);
  const auto documents = ParseYaml(input, Lines::kKeep);
  if (!Accepted(documents)) return;
  for (const Document& document : *documents) {
    const auto again = ParseYaml(DumpYaml(*document.value));
    Require(again && again->size() == 1 && *again->front().value == *document.value);
  }
}
