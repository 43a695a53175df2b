#pragma once

#include <algorithm>
#include <cstddef>
#include <stop_token>

#include "base/result.h"

namespace weft::source {

// No node's path is long enough to lie deeper.
inline constexpr std::size_t kMaxFolderDepth = 512;

// Ends a walk that is stopped or passes a limit. Folders and names count too, since a small repository can
// expand to any number of empty folders, or of very long names.
class ListingBudget {
 public:
  ListingBudget(std::size_t max_files, std::stop_token stop)
      : max_files_(max_files), stop_(std::move(stop)) {}

  // `name_bytes` is the length of the whole name, folders included.
  Result<> AddFile(std::size_t name_bytes);
  Result<> AddFolder(std::size_t depth);

  [[nodiscard]] std::size_t max_name_bytes() const { return 128 * roomy_limit(); }
  [[nodiscard]] std::size_t max_entries() const { return 2 * roomy_limit(); }

 private:
  // A low --max-files is about files, and does not squeeze the other limits.
  [[nodiscard]] std::size_t roomy_limit() const { return std::max<std::size_t>(max_files_, 100'000); }

  std::size_t max_files_;
  std::stop_token stop_;
  std::size_t files_ = 0;
  std::size_t folders_ = 0;
  std::size_t name_bytes_ = 0;
};

}  // namespace weft::source
