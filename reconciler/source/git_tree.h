#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "source/git_objects.h"
#include "source/tree.h"

namespace weft::source {

// Where a git source's files are read from.
struct GitFiles {
  std::filesystem::path objects;  // The repository's `objects` folder.
  std::string path;
  std::size_t max_files = kDefaultMaxFiles;
  std::shared_ptr<const void> lease;  // Held for as long as the tree lives.
};

// `id` names a commit, or a tag that leads to one.
Result<std::unique_ptr<Tree>> OpenGitTree(GitFiles files, const ObjectId& id);
// Null when the repository does not have that commit.
Result<std::unique_ptr<Tree>> ReopenGitTree(GitFiles files, const Revision& revision);

}  // namespace weft::source
