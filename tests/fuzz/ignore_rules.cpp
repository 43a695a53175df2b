#include <tuple>

#include "source/layout.h"
#include "tests/fuzz/fuzz.h"

// The first line holds file names between spaces, and the rest are the rules.
void weft::fuzz::Check(std::string_view input) {
  std::vector<source::File> files;
  for (const auto name : Split(TakeLine(input), ' ')) files.push_back({.name = std::string(name)});
  const std::vector<std::string> rules{std::string(input)};
  const source::Layout layout({}, rules);
  const auto together = layout.Place(files);
  for (std::size_t i = 0; i < files.size(); ++i) {
    Require(layout.Place(std::span(files).subspan(i, 1))[0] == together[i]);
    if (const auto* path = std::get_if<mesh::Path>(&together[i])) std::ignore = layout.Ignores(*path);
  }
}
