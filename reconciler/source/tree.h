#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "mesh/node.h"

namespace weft::source {

inline constexpr Reason kPathNotFound{"PathNotFound"};
inline constexpr Reason kListingFailed{"ListingFailed"};
inline constexpr Reason kTooManyFiles{"TooManyFiles"};

inline constexpr std::size_t kDefaultMaxFiles = 2'000'000;

// A commit's hash, or a directory's fingerprint.
using Revision = std::string;

struct File {
  enum class Kind : std::uint8_t { kRegular, kLink, kSubmodule };
  std::string name;  // Below the source's `path`, with slashes.
  mesh::BlobId blob{};
  Kind kind = Kind::kRegular;
  bool operator==(const File&) const = default;
};

// A modified file is in both lists, with its old and its new blob.
struct Difference {
  std::vector<File> removed;
  std::vector<File> added;
};

// For one thread.
class BlobReader {
 public:
  virtual ~BlobReader() = default;
  // Valid until the next call. kLimitExceeded, found before the memory is spent, is the file's fault; any
  // other error is a failed read.
  virtual Result<std::string_view> Read(const File& file) = 0;
};

// The files of one revision, below the source's `path`. A listing is complete, or it fails.
class Tree {
 public:
  // Given a folder's name without a trailing slash.
  using FolderFilter = std::function<bool(std::string_view)>;
  virtual ~Tree() = default;

  [[nodiscard]] virtual const Revision& revision() const = 0;
  // In the byte order of their names. With a filter, only the top folder and those that it accepts are
  // entered.
  virtual Result<std::vector<File>> List(const FolderFilter& enter, std::stop_token stop) = 0;
  // At a cost that follows the change. Nullopt when that revision is not at hand. Removed files can be read.
  virtual Result<std::optional<Difference>> Since(const Revision& baseline, std::stop_token stop) = 0;
  // Callable from any thread. The tree outlives its readers.
  virtual Result<std::unique_ptr<BlobReader>> NewReader() = 0;
};

}  // namespace weft::source
