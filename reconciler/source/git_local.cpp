#include "source/git_local.h"

#include <fmt/format.h>
#include <git2.h>

#include <cstring>

#include "base/file.h"
#include "base/text.h"
#include "source/git_errors.h"
#include "source/git_url.h"

namespace weft::source {
namespace {

void AddObjectFolders(const std::filesystem::path& named, std::set<std::filesystem::path>& all) {
  std::error_code absent;
  const auto objects = std::filesystem::canonical(named, absent);
  if (absent || !all.insert(objects).second) return;
  for (const auto* folder : {"", "pack"}) {
    for (const auto& entry : std::filesystem::directory_iterator(objects / folder, absent)) {
      if (entry.is_symlink(absent)) all.insert(entry.path());
    }
  }
  const auto list = objects / "info/alternates";
  if (!std::filesystem::is_regular_file(list, absent)) return;
  const std::string alternates = ReadFile(list).value_or("");
  for (const std::string_view line : Split(alternates, '\n')) {
    if (!Trim(line).empty() && !line.starts_with('#')) AddObjectFolders(objects / Trim(line), all);
  }
}

// A work tree has a folder .git, or a file of that name that says where the folder is.
std::filesystem::path GitFolderOf(const std::filesystem::path& top) {
  constexpr std::string_view kPointer = "gitdir:";
  std::error_code absent;
  const auto status = std::filesystem::status(top / ".git", absent);
  if (std::filesystem::is_directory(status)) return top / ".git";
  const std::string text =
      std::filesystem::is_regular_file(status) ? ReadFile(top / ".git").value_or("") : "";
  return text.starts_with(kPointer) ? top / Trim(std::string_view(text).substr(kPointer.size())) : top;
}

}  // namespace

LocalRepository::LocalRepository(git_repository* repository) : repository_(repository, git_repository_free) {}

Result<LocalRepository> LocalRepository::Open(const std::filesystem::path& path) {
  StartLibgit2();
  git_repository* repository = nullptr;
  // The other ways to open it check its extensions, at which libgit2 1.5 leaks 20 KB for each line of its
  // config.
  const int error = git_repository_open_bare(&repository, GitFolderOf(path).c_str());
  if (error == GIT_ENOTFOUND) {
    return Fail(kRepositoryNotFound, Quoted(path.native()) + " is not the top of a git repository");
  }
  if (error != 0)
    return Fail(kReadFailed, fmt::format("cannot open {}: {}", Quoted(path.native()), Libgit2Error()));
  return LocalRepository(repository);
}

Result<ObjectId> LocalRepository::Resolve(const resource::GitRef& ref) const {
  using enum resource::GitRef::Kind;
  const std::string name = FullNameOf(ref);
  git_oid oid{};
  int error = 0;
  if (ref.kind == kCommit || ref.kind == kRevision) {
    git_object* object = nullptr;
    error = git_revparse_single(&object, repository_.get(), name.c_str());
    if (error == 0) oid = *git_object_id(object);
    git_object_free(object);
  } else {
    error = git_reference_name_to_id(&oid, repository_.get(), name.c_str());
  }
  if (error == GIT_ENOTFOUND || error == GIT_EINVALIDSPEC) {
    return Fail(kRefNotFound, ref.kind == kHead ? "the repository's HEAD names no commit"
                                                : "the repository has no " + Quoted(name));
  }
  if (error != 0)
    return Fail(kReadFailed, fmt::format("cannot resolve {}: {}", Quoted(name), Libgit2Error()));
  ObjectId id;
  std::memcpy(id.data(), oid.id, id.size());
  return id;
}

std::filesystem::path LocalRepository::objects() const {
  return std::filesystem::path(git_repository_commondir(repository_.get())) / "objects";
}

std::set<std::filesystem::path> LocalRepository::Folders() const {
  std::set<std::filesystem::path> all;
  AddObjectFolders(objects(), all);
  all.insert({git_repository_path(repository_.get()), git_repository_commondir(repository_.get())});
  return all;
}

}  // namespace weft::source
