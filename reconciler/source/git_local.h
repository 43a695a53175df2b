#pragma once

#include <filesystem>
#include <memory>
#include <set>

#include "resource/sync_source.h"
#include "source/git_objects.h"

struct git_repository;

namespace weft::source {

// A repository on this machine, bare or not, read in place.
class LocalRepository {
 public:
  static Result<LocalRepository> Open(const std::filesystem::path& path);

  [[nodiscard]] Result<ObjectId> Resolve(const resource::GitRef& ref) const;
  [[nodiscard]] std::filesystem::path objects() const;
  // Every folder that its refs and objects come from. A `.git` file, a link or alternates can put them
  // anywhere.
  [[nodiscard]] std::set<std::filesystem::path> Folders() const;

 private:
  explicit LocalRepository(git_repository* repository);
  std::unique_ptr<git_repository, void (*)(git_repository*)> repository_;
};

}  // namespace weft::source
