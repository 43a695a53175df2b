#include "sync/tally.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <ranges>

namespace weft::sync {

resource::Sampled SampleOf(const std::vector<std::string>& lines) {
  constexpr std::size_t kLongestLine = 1000;
  resource::Sampled sampled{.count = std::ssize(lines)};
  for (const auto& line : lines | std::views::take(resource::kSampleSize)) {
    sampled.sample.push_back(Shortened(line, kLongestLine));
  }
  return sampled;
}

std::vector<std::int64_t> BoundedStages(std::vector<std::int64_t> sizes) {
  constexpr std::size_t kMostStages = 100;
  if (sizes.size() <= kMostStages) return sizes;
  sizes[kMostStages - 1] = std::reduce(sizes.begin() + kMostStages - 1, sizes.end());
  sizes.resize(kMostStages);
  return sizes;
}

std::string DescribeStages(const std::vector<std::int64_t>& sizes) {
  return fmt::format("{}", fmt::join(BoundedStages(sizes), " / "));
}

}  // namespace weft::sync
