#pragma once

#include <string>
#include <vector>

#include "tests/bench/bench.h"

namespace weft::bench {

// Aligned for a terminal, and valid as Markdown.
class Table {
 public:
  void Add(const std::string& name, const Row& row);
  void AddNote(const std::string& note) { notes_ += '\n' + note + '\n'; }
  [[nodiscard]] std::string Text() const;

 private:
  std::vector<std::vector<std::string>> lines_{
      {"Case", "Work", "Measured", "Reference", "Ratio", "Peak", "Target", "Result"}};
  std::string notes_;
};

}  // namespace weft::bench
