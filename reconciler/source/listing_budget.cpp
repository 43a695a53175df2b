#include "source/listing_budget.h"

#include <fmt/format.h>

#include "source/tree.h"

namespace weft::source {

Result<> ListingBudget::AddFile(std::size_t name_bytes) {
  if (++files_ > max_files_) {
    return Fail(kTooManyFiles, fmt::format("the source has more than {} files (--max-files)", max_files_));
  }
  name_bytes_ += name_bytes;
  if (name_bytes_ > max_name_bytes()) {
    return Fail(kTooManyFiles, fmt::format("the source's file names take more than {} bytes (--max-files)",
                                           max_name_bytes()));
  }
  return {};
}

Result<> ListingBudget::AddFolder(std::size_t depth) {
  if (stop_.stop_requested()) return Fail(kCancelled, "the listing was stopped");
  if (depth > kMaxFolderDepth) {
    return Fail(kLimitExceeded, fmt::format("the source has folders more than {} deep", kMaxFolderDepth));
  }
  if (++folders_ > roomy_limit()) {
    return Fail(kTooManyFiles,
                fmt::format("the source has more than {} folders (--max-files)", roomy_limit()));
  }
  return {};
}

}  // namespace weft::source
