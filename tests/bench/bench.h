#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace weft::bench {

struct Settings {
  double scale = 1;  // Multiplies every size.
  int runs = 5;      // Of each side of a comparison.
  std::filesystem::path
      folder;  // Keeps the generated repositories, and holds stores while they are measured.

  [[nodiscard]] int Scaled(int size) const {
    return std::max(1, static_cast<int>(std::lround(size * scale)));
  }
};

enum class Unit { kSeconds, kMebibytes, kPercent };

// One line of the table. Less is always better.
struct Row {
  std::string work;
  double measured = 0;
  std::string against;  // What the reference is. Empty for none, and then the target is an absolute one.
  double reference = 0;
  std::optional<double> target;  // The highest ratio that meets it.
  std::optional<double> peak_mib;
  std::optional<double> target_mib;
  Unit unit = Unit::kSeconds;
  bool timed_in_this_program = false;
};
using Rows = std::vector<Row>;

// The smallest thing that the filter can select.
struct Case {
  std::string name;
  std::function<Rows(const Settings&)> run;
};
using Cases = std::vector<Case>;

// Thrown by a case that lacks a program.
struct Skipped {
  std::string why;
};

Cases ImportCases();
Cases PassCases();
Cases PlanCases();
Cases OperatorCases();
Cases ApiCases();
Cases WideCases();

}  // namespace weft::bench
