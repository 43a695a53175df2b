#include "tests/bench/table.h"

#include <fmt/format.h>

#include "base/text.h"

namespace weft::bench {
namespace {

#ifdef __OPTIMIZE__
constexpr bool kOptimised = true;
#else
constexpr bool kOptimised = false;
#endif

std::string Amount(double value, Unit unit) {
  if (unit == Unit::kMebibytes) return fmt::format("{:.0f} MiB", value);
  if (unit == Unit::kPercent) return fmt::format("{:.2f}%", value);
  if (value >= 1) return fmt::format("{:.2f} s", value);
  return value >= 1e-3 ? fmt::format("{:.1f} ms", value * 1e3) : fmt::format("{:.2f} us", value * 1e6);
}

}  // namespace

void Table::Add(const std::string& name, const Row& row) {
  const bool relative = !row.against.empty();
  const double judged = relative ? row.measured / row.reference : row.measured;
  std::vector<std::string> targets;
  if (row.target)
    targets.push_back(relative ? fmt::format("{}x", *row.target) : Amount(*row.target, row.unit));
  if (row.target_mib) targets.push_back(Amount(*row.target_mib, Unit::kMebibytes));

  const bool met =
      (!row.target || judged <= *row.target) && (!row.target_mib || row.peak_mib.value() <= *row.target_mib);
  std::string result = targets.empty() ? "" : met ? "met" : "MISSED";
  if (row.timed_in_this_program && !kOptimised) result = "not judged: weft_bench is not optimised";
  lines_.push_back({name, row.work, Amount(row.measured, row.unit),
                    relative ? fmt::format("{}: {}", row.against, Amount(row.reference, row.unit)) : "",
                    relative ? fmt::format("{:.2f}x", judged) : "",
                    row.peak_mib ? Amount(*row.peak_mib, Unit::kMebibytes) : "", Join(targets, ", "),
                    result});
}

std::string Table::Text() const {
  std::vector<std::size_t> widths(lines_[0].size());
  for (const auto& line : lines_) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  std::string text;
  for (const auto& line : lines_) {
    for (std::size_t i = 0; i < widths.size(); ++i) text += fmt::format("| {:{}} ", line[i], widths[i]);
    text += "|\n";
    if (&line != lines_.data()) continue;
    for (const std::size_t width : widths) text += '|' + std::string(width + 2, '-');
    text += "|\n";
  }
  return text + notes_;
}

}  // namespace weft::bench
