#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.h"

namespace weft {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// "what: the text of errno", as kIoError.
std::unexpected<Error> FailWithErrno(std::string_view what);

inline constexpr std::size_t kMaxFileBytes = std::size_t{16} << 20;

// A longer file is kLimitExceeded.
Result<std::string> ReadFile(const std::filesystem::path& path, std::size_t limit = kMaxFileBytes);
// `name` is for the error.
Result<> WriteAll(const Descriptor& file, std::string_view bytes, std::string_view name);
// Creates the folders above it.
Result<> WriteFile(const std::filesystem::path& path, std::string_view bytes, mode_t mode = 0666);

// A folder that only this user can enter, removed with all it holds.
class TempDir {
 public:
  static Result<TempDir> Create();
  TempDir(TempDir&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  TempDir& operator=(TempDir&&) = delete;
  ~TempDir();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  explicit TempDir(std::filesystem::path path) : path_(std::move(path)) {}
  std::filesystem::path path_;
};

}  // namespace weft
