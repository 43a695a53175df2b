#include "source/output_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace weft::source {

Result<OutputFolder> OutputFolder::Open(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) return Fail(kIoError, fmt::format("{}: {}", path.native(), error.message()));
  Descriptor root(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!root) return FailWithErrno(path.native());
  return OutputFolder(std::move(root));
}

Result<const char*> OutputFolder::Enter(const std::string& name) {
  const std::size_t leaf = name.rfind('/') + 1;
  const std::string_view folder_name(name.data(), leaf);
  if (current_ && current_name_ == folder_name) return &name[leaf];

  Descriptor folder(fcntl(root_.get(), F_DUPFD_CLOEXEC, 0));
  for (std::size_t start = 0, end = 0; start < leaf; start = end + 1) {
    end = name.find('/', start);
    const std::string segment = name.substr(start, end - start);
    if (mkdirat(folder.get(), segment.c_str(), 0777) != 0 && errno != EEXIST)
      return FailWithErrno(name.substr(0, end));
    Descriptor inner(openat(folder.get(), segment.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!inner && errno == ENOTDIR)
      return Fail(kIoError, name.substr(0, end) + " is a link or a file, not a folder");
    if (!inner) return FailWithErrno(name.substr(0, end));
    folder = std::move(inner);
  }
  current_ = std::move(folder);
  current_name_ = folder_name;
  return &name[leaf];
}

Result<> OutputFolder::CreateHere(const char* leaf, const std::string& name, std::string_view bytes) {
  const Descriptor file(openat(current_.get(), leaf, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) return FailWithErrno(name);
  auto written = WriteAll(file, bytes, name);
  if (!written) unlinkat(current_.get(), leaf, 0);
  return written;
}

Result<> OutputFolder::Create(const std::string& name, std::string_view bytes) {
  const auto leaf = Enter(name);
  if (!leaf) return Fail(leaf);
  return CreateHere(*leaf, name, bytes);
}

Result<> OutputFolder::Replace(const std::string& name, std::string_view bytes) {
  const auto leaf = Enter(name);
  if (!leaf) return Fail(leaf);
  struct stat old{};
  if (fstatat(current_.get(), *leaf, &old, AT_SYMLINK_NOFOLLOW) != 0) return FailWithErrno(name);
  // The default rules ignore this name, should a crash leave the file behind.
  const std::string draft = fmt::format(".weft-export-{}", getpid());
  if (auto created = CreateHere(draft.c_str(), name, bytes); !created) return created;
  if (fchmodat(current_.get(), draft.c_str(), old.st_mode & 0777, 0) == 0 &&
      renameat(current_.get(), draft.c_str(), current_.get(), *leaf) == 0) {
    return {};
  }
  auto failure = FailWithErrno(name);
  unlinkat(current_.get(), draft.c_str(), 0);
  return failure;
}

Result<> OutputFolder::Remove(const std::string& name) {
  const auto leaf = Enter(name);
  if (!leaf) return Fail(leaf);
  if (unlinkat(current_.get(), *leaf, 0) != 0) return FailWithErrno(name);
  return {};
}

}  // namespace weft::source
