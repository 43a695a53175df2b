#include "source/directory_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <functional>
#include <system_error>
#include <thread>

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "source/listing_budget.h"

namespace weft::source {
namespace {

constexpr int kFolderFlags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;

// Opens a segment at a time, so that no link is followed on the way. On failure errno has the cause.
Descriptor OpenFolderBelow(int top, std::string_view path) {
  Descriptor folder(openat(top, ".", kFolderFlags));
  for (const std::string_view segment : Split(path, '/')) {
    if (!folder || segment.empty()) continue;
    folder = Descriptor(openat(folder.get(), std::string(segment).c_str(), kFolderFlags | O_NOFOLLOW));
  }
  return folder;
}

std::string_view FolderOfName(std::string_view name) {
  const std::size_t slash = name.rfind('/');
  return name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

Duration SinceEpoch(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

// The change time cannot be set back, so a copy that keeps size and modification time still shows.
mesh::BlobId BlobIdOf(const struct stat& status) {
  const std::array<std::int64_t, 3> rest{status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  const std::array<std::uint64_t, 3> words{
      static_cast<std::uint64_t>(SinceEpoch(status.st_ctim).count()), status.st_ino,
      std::hash<std::string_view>()({reinterpret_cast<const char*>(rest.data()), sizeof rest})};
  mesh::BlobId id;
  std::memcpy(id.data(), words.data(), id.size());
  return id;
}

Revision FingerprintOf(const std::vector<File>& files) {
  std::string pending;
  for (const File& file : files) {
    pending.append(file.name).append(1, '\0').append(file.blob.begin(), file.blob.end());
    if (pending.size() > 65536) pending = Sha256Hex(pending);
  }
  return Sha256Hex(pending).substr(0, 40);
}

class DirectoryWalk {
 public:
  explicit DirectoryWalk(ListingBudget budget) : budget_(std::move(budget)) {}

  Result<> Enter(int parent, const char* name, std::size_t depth) {
    if (auto room = budget_.AddFolder(depth); !room) return room;
    const Descriptor folder(openat(parent, name, kFolderFlags | O_NOFOLLOW));
    if (!folder) return Unreadable("");
    const auto names = NamesIn(folder.get());
    if (!names) return Fail(names);
    for (const std::string& entry : *names) {
      if (auto visited = Visit(folder.get(), entry, depth); !visited) return visited;
    }
    return {};
  }

  // A file that is written again within the same tick of the file system's clock keeps its metadata. Reading
  // it only after that tick means that any write we have not seen shows in the next listing.
  void LetTheLastTickPass() const {
    const bool whole_seconds = newest_ % std::chrono::seconds(1) == Duration::zero();
    const Duration tick = whole_seconds ? Duration(std::chrono::seconds(2)) : std::chrono::milliseconds(20);
    const Duration age = std::chrono::system_clock::now().time_since_epoch() - newest_;
    std::this_thread::sleep_for(std::min(tick, tick - age));
  }

  std::vector<File> TakeFiles() {
    std::ranges::sort(files_, {}, &File::name);
    return std::move(files_);
  }

 private:
  [[nodiscard]] std::unexpected<Error> Unreadable(std::string_view name) const {
    const std::string cause = std::generic_category().message(errno);
    return Fail(kListingFailed,
                fmt::format("cannot list {}: {}", Quoted("./" + prefix_ + std::string(name)), cause));
  }

  Result<std::vector<std::string>> NamesIn(int folder) {
    std::vector<std::string> names;
    while (names.size() <= budget_.max_entries()) {
      const auto size = getdents64(folder, buffer_.data(), buffer_.size());
      if (size < 0) return Unreadable("");
      if (size == 0) break;
      for (ssize_t at = 0; at < size; at += reinterpret_cast<const dirent64*>(&buffer_[at])->d_reclen) {
        const std::string_view name = &buffer_[at + offsetof(dirent64, d_name)];
        if (name != "." && name != ".." && name != ".git" && name != ".weft") names.emplace_back(name);
      }
    }
    if (names.size() > budget_.max_entries()) {
      return Fail(kTooManyFiles,
                  fmt::format("{} has too many entries (--max-files)", Quoted("./" + prefix_)));
    }
    return names;
  }

  Result<> Visit(int folder, const std::string& name, std::size_t depth) {
    struct stat status{};
    if (fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
      if (errno == ENOENT) return {};  // An editor's temporary file, gone already.
      return Unreadable(name);
    }
    if (S_ISDIR(status.st_mode)) {
      const std::size_t outer = prefix_.size();
      prefix_.append(name).append(1, '/');
      auto entered = Enter(folder, name.c_str(), depth + 1);
      prefix_.resize(outer);
      return entered;
    }
    // Like git, we do not see sockets, pipes and devices.
    if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode)) return {};
    newest_ = std::max(newest_, SinceEpoch(status.st_ctim));
    files_.push_back({prefix_ + name, BlobIdOf(status),
                      S_ISLNK(status.st_mode) ? File::Kind::kLink : File::Kind::kRegular});
    return budget_.AddFile(files_.back().name.size());
  }

  ListingBudget budget_;
  std::string prefix_;
  std::vector<File> files_;
  Duration newest_{};
  alignas(dirent64) std::array<char, 32768> buffer_;
};

class DirectoryReader final : public BlobReader {
 public:
  explicit DirectoryReader(int top) : top_(top) {}

  Result<std::string_view> Read(const File& file) override {
    const std::string_view folder = FolderOfName(file.name);
    if (!folder_ || folder != folder_name_) {
      folder_name_ = folder;
      folder_ = OpenFolderBelow(top_, folder);
      if (!folder_) return FailWithErrno(Quoted(file.name));
    }
    // Since the listing, it may have become a link, or a pipe that would block us.
    const char* name = file.name.c_str() + (folder.empty() ? 0 : folder.size() + 1);
    const Descriptor opened(
        openat(folder_.get(), name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    struct stat status{};
    if (!opened || fstat(opened.get(), &status) != 0) return FailWithErrno(Quoted(file.name));
    if (!S_ISREG(status.st_mode)) return Fail(kIoError, Quoted(file.name) + " is no longer a regular file");
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size > kMaxFileBytes) {
      return Fail(kLimitExceeded, fmt::format("larger than the limit of {} bytes", kMaxFileBytes));
    }
    if (bytes_.size() < size) bytes_.resize(size);
    std::size_t filled = 0;
    while (filled < size) {
      const auto count = TEMP_FAILURE_RETRY(read(opened.get(), bytes_.data() + filled, size - filled));
      if (count < 0) return FailWithErrno(Quoted(file.name));
      if (count == 0) break;
      filled += count;
    }
    return std::string_view(bytes_.data(), filled);
  }

 private:
  int top_;
  Descriptor folder_;  // That of the last file, which is most often that of the next.
  std::string folder_name_;
  std::string bytes_;
};

bool EntersAllOf(std::string_view folder, const Tree::FolderFilter& enter) {
  for (std::size_t end = 0; end < folder.size();) {
    end = std::min(folder.find('/', end + 1), folder.size());
    if (!enter(folder.substr(0, end))) return false;
  }
  return true;
}

class DirectoryTree final : public Tree {
 public:
  DirectoryTree(Descriptor top, std::vector<File> files)
      : top_(std::move(top)), files_(std::move(files)), revision_(FingerprintOf(files_)) {}

  [[nodiscard]] const Revision& revision() const override { return revision_; }

  Result<std::vector<File>> List(const FolderFilter& enter, std::stop_token) override {
    if (!enter) return files_;
    std::vector<File> files;
    std::string_view folder;
    bool entered = true;
    for (const File& file : files_) {
      if (FolderOfName(file.name) != folder) {
        folder = FolderOfName(file.name);
        entered = EntersAllOf(folder, enter);
      }
      if (entered) files.push_back(file);
    }
    return files;
  }

  Result<std::optional<Difference>> Since(const Revision& baseline, std::stop_token) override {
    if (baseline == revision_) return Difference();
    return std::nullopt;
  }

  Result<std::unique_ptr<BlobReader>> NewReader() override {
    return std::make_unique<DirectoryReader>(top_.get());
  }

 private:
  Descriptor top_;
  std::vector<File> files_;
  Revision revision_;
};

std::unexpected<Error> CannotOpenFolder(std::string_view name, std::string_view if_not_a_folder) {
  const int error = errno;
  if (error == ENOENT) return Fail(kPathNotFound, "there is no folder " + Quoted(name));
  if (error == ENOTDIR || error == ELOOP) {
    return Fail(kPathNotFound, fmt::format("{} is not a folder{}", Quoted(name), if_not_a_folder));
  }
  return Fail(kListingFailed,
              fmt::format("cannot list {}: {}", Quoted(name), std::generic_category().message(error)));
}

}  // namespace

Result<std::unique_ptr<Tree>> OpenDirectory(const std::filesystem::path& directory, std::string_view subpath,
                                            std::size_t max_files, std::stop_token stop) {
  const Descriptor outer(open(directory.c_str(), kFolderFlags));
  if (!outer) return CannotOpenFolder(directory.native(), "");
  Descriptor top = OpenFolderBelow(outer.get(), subpath);
  if (!top) return CannotOpenFolder(subpath, "; links are not followed");

  DirectoryWalk walk(ListingBudget(max_files, std::move(stop)));
  if (const auto walked = walk.Enter(top.get(), ".", 0); !walked) return Fail(walked);
  walk.LetTheLastTickPass();
  return std::make_unique<DirectoryTree>(std::move(top), walk.TakeFiles());
}

}  // namespace weft::source
