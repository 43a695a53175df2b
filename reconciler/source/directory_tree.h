#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>
#include <string_view>

#include "source/tree.h"

namespace weft::source {

// Lists `directory`/`subpath` from metadata alone, leaving out `.git` and `.weft`. The revision changes
// whenever a file does. Since() knows only the tree's own revision.
Result<std::unique_ptr<Tree>> OpenDirectory(const std::filesystem::path& directory, std::string_view subpath,
                                            std::size_t max_files, std::stop_token stop);

}  // namespace weft::source
