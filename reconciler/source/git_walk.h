#pragma once

#include <optional>
#include <stop_token>
#include <string_view>

#include "source/git_objects.h"
#include "source/tree.h"

namespace weft::source {

// The folder at `path` below the tree `top`, or kPathNotFound.
Result<ObjectId> FindGitFolder(const ObjectDatabase& objects, const ObjectId& top, std::string_view path,
                               std::size_t max_files);

// What differs between two folders, in byte order. Equal subfolders are not read. Without `before`, every
// file is added.
Result<Difference> CompareGitFolders(const ObjectDatabase& objects, const std::optional<ObjectId>& before,
                                     const ObjectId& after, const Tree::FolderFilter& enter,
                                     std::size_t max_files, std::stop_token stop);

}  // namespace weft::source
