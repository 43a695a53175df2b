#include "base/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace weft {

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

std::unexpected<Error> FailWithErrno(std::string_view what) {
  return Fail(kIoError, fmt::format("{}: {}", what, std::generic_category().message(errno)));
}

Result<std::string> ReadFile(const std::filesystem::path& path, std::size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return FailWithErrno(path.native());
  std::string bytes;
  std::array<char, 65536> chunk;
  while (true) {
    const auto count = TEMP_FAILURE_RETRY(read(file.get(), chunk.data(), chunk.size()));
    if (count < 0) return FailWithErrno(path.native());
    if (count == 0) return bytes;
    if (bytes.size() + count > limit) {
      return Fail(kLimitExceeded, fmt::format("{}: larger than the limit of {} bytes", path.native(), limit));
    }
    bytes.append(chunk.data(), count);
  }
}

Result<> WriteFile(const std::filesystem::path& path, std::string_view bytes, mode_t mode) {
  std::error_code reported_by_open;
  std::filesystem::create_directories(path.parent_path(), reported_by_open);
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode));
  if (!file) return FailWithErrno(path.native());
  return WriteAll(file, bytes, path.native());
}

Result<> WriteAll(const Descriptor& file, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const auto count = TEMP_FAILURE_RETRY(write(file.get(), bytes.data(), bytes.size()));
    if (count < 0) return FailWithErrno(name);
    bytes.remove_prefix(count);
  }
  return {};
}

Result<TempDir> TempDir::Create() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "weft-XXXXXX";
  if (error) return Fail(kIoError, "no folder for temporary files: " + error.message());
  if (mkdtemp(name.data()) == nullptr) return FailWithErrno(name);
  return TempDir(name);
}

TempDir::~TempDir() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

}  // namespace weft
