#include "source/git_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "base/digest.h"
#include "base/pause.h"
#include "base/text.h"

namespace weft::source {
namespace {

namespace fs = std::filesystem;

constexpr auto kForgottenAfter = std::chrono::days(7);
constexpr auto kIdleAfter = std::chrono::hours(1);
constexpr auto kTrimEvery = std::chrono::minutes(10);
constexpr std::size_t kMaxPacks = 32;
constexpr std::uintmax_t kSpareBytes = std::uintmax_t{16} << 20;

// Another process may remove any of this at any time, so whatever cannot be listed counts as absent.
template <class Iterator = fs::directory_iterator>
std::vector<fs::path> CacheEntries(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (Iterator entry(folder, error); !error && entry != Iterator(); entry.increment(error)) {
    entries.push_back(entry->path());
  }
  return entries;
}

std::uintmax_t SizeOrZero(const fs::path& file) {
  std::error_code error;
  const auto size = fs::file_size(file, error);
  return error ? 0 : size;
}

std::uintmax_t BytesUnder(const fs::path& folder) {
  std::uintmax_t bytes = 0;
  for (const auto& file : CacheEntries<fs::recursive_directory_iterator>(folder)) bytes += SizeOrZero(file);
  return bytes;
}

Duration AgeOf(const fs::path& path) {
  std::error_code error;
  const auto written = fs::last_write_time(path, error);
  return error ? Duration::max() : fs::file_time_type::clock::now() - written;
}

void RemoveQuietly(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

// Without waiting. On failure errno is EWOULDBLOCK if another holds it, or has removed it meanwhile.
Descriptor LockFolder(const fs::path& folder, int how) {
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (!lock || flock(lock.get(), how | LOCK_NB) != 0) return {};
  struct stat held{};
  struct stat named{};
  if (fstat(lock.get(), &held) == 0 && stat(folder.c_str(), &named) == 0 && held.st_ino == named.st_ino)
    return lock;
  errno = EWOULDBLOCK;
  return {};
}

Result<> RenameInCache(const fs::path& from, const fs::path& to) {
  if (rename(from.c_str(), to.c_str()) != 0) return FailWithErrno("cannot write the git cache");
  return {};
}

fs::path CurrentName(const fs::path& folder) {
  std::error_code absent;
  return fs::read_symlink(folder / "current", absent).filename();
}

void RemoveGenerationsBut(const fs::path& folder, const fs::path& kept) {
  for (const auto& entry : CacheEntries(folder)) {
    if (entry.filename() == kept) continue;
    if (const Descriptor unread = LockFolder(entry, LOCK_EX)) RemoveQuietly(entry);
  }
}

bool IsCacheKey(const std::string& name) { return ParseObjectId(name).has_value(); }

}  // namespace

bool CacheGeneration::Has(const ObjectId& id) const {
  const auto database = ObjectDatabase::Open(objects());
  return database && database->Has(id);
}

std::optional<ObjectId> CacheGeneration::ReadRef(const std::string& name) const {
  return ParseObjectId(Trim(ReadFile(path_ / name).value_or("")));
}

Result<> CacheGeneration::WriteRef(const std::string& name, const ObjectId& id) const {
  const fs::path draft = path_ / ("draft-" + RandomHex(8));
  if (auto written = WriteFile(draft, HexOf(id) + "\n"); !written) return written;
  mkdir((path_ / name).parent_path().c_str(), 0777);
  return RenameInCache(draft, path_ / name);
}

void CacheGeneration::RemoveRef(const std::string& name) const { RemoveQuietly(path_ / name); }

void CacheGeneration::TouchRef(const std::string& name) const {
  utimensat(AT_FDCWD, (path_ / name).c_str(), nullptr, 0);
}

bool CacheGeneration::HasRefsUnder(const std::string& prefix) const {
  return !CacheEntries(path_ / prefix).empty();
}

void CacheGeneration::RemoveForgottenRefs(const std::string& prefix) const {
  for (const auto& ref : CacheEntries(path_ / prefix)) {
    if (AgeOf(ref) > kForgottenAfter) RemoveQuietly(ref);
  }
}

bool CacheGeneration::IsBloated() const {
  std::size_t packs = 0;
  std::uintmax_t largest = 0;
  for (const auto& file : CacheEntries(objects() / "pack")) {
    if (file.extension() != ".pack") continue;
    ++packs;
    largest = std::max(largest, SizeOrZero(file) + SizeOrZero(fs::path(file).replace_extension(".idx")));
  }
  return packs > kMaxPacks || BytesUnder(objects()) > 2 * largest + kSpareBytes;
}

void CacheGeneration::RemoveLeftovers() const {
  for (const auto& file : CacheEntries<fs::recursive_directory_iterator>(path_)) {
    if (file.extension() == ".lock" || file.filename().native().starts_with("tmp_")) RemoveQuietly(file);
  }
}

CacheLease CurrentGeneration(const fs::path& folder) {
  // A new generation may replace the one that we are about to lock.
  for (fs::path tried, name = CurrentName(folder); name != tried;
       tried = std::exchange(name, CurrentName(folder))) {
    if (Descriptor lock = LockFolder(folder / name, LOCK_SH); lock && !name.empty()) {
      return std::make_shared<CacheGeneration>(folder / name, std::move(lock));
    }
  }
  return nullptr;
}

void MarkCacheSuspect(const fs::path& folder) {
  const Descriptor mark(open((folder / "suspect").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
}

Result<LockedCache> LockedCache::Lock(const fs::path& folder, Instant deadline, std::stop_token stop) {
  while (true) {
    std::error_code error;
    fs::create_directories(folder.parent_path(), error);
    if (error)
      return Fail(kIoError, "cannot make the git cache " + Quoted(folder.parent_path().native()) + ": " +
                                error.message());
    if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
      return FailWithErrno("cannot write the git cache " + Quoted(folder.parent_path().native()));
    }
    if (Descriptor lock = LockFolder(folder, LOCK_EX)) {
      futimens(lock.get(), nullptr);
      return LockedCache(folder, std::move(lock));
    }
    if (errno == ENOTDIR) {
      RemoveQuietly(folder);
    } else if (errno != EWOULDBLOCK && errno != ENOENT) {
      return FailWithErrno("cannot lock the git cache");
    }
    if (std::chrono::steady_clock::now() > deadline)
      return Fail(kTimeout, "another process holds the git cache");
    Pause(std::chrono::milliseconds(20), stop);
    if (stop.stop_requested()) return Fail(kCancelled, "the fetch was stopped");
  }
}

std::optional<LockedCache> LockedCache::TryLock(const fs::path& folder) {
  Descriptor lock = LockFolder(folder, LOCK_EX);
  if (!lock) return std::nullopt;
  return LockedCache(folder, std::move(lock));
}

// These few files are all that `git init --bare` would make. Writing them saves a process, and keeps the
// user's templates and choice of ref format out.
Result<CacheLease> LockedCache::NewGeneration() const {
  const fs::path path = folder_ / RandomHex(8);
  for (const auto& [name, text] : {std::pair{"HEAD", "ref: refs/heads/none\n"},
                                   {"config", "[core]\n\trepositoryformatversion = 0\n\tbare = true\n"}}) {
    if (const auto written = WriteFile(path / name, text); !written) return Fail(written);
  }
  for (const auto* name : {"refs", "objects", "objects/pack"}) {
    if (mkdir((path / name).c_str(), 0777) != 0) return FailWithErrno("cannot write the git cache");
  }
  Descriptor lock = LockFolder(path, LOCK_SH);
  if (!lock) return FailWithErrno("cannot lock the git cache");
  return std::make_shared<const CacheGeneration>(path, std::move(lock));
}

Result<> LockedCache::MakeCurrent(const CacheGeneration& generation) const {
  const fs::path draft = generation.path() / "current";
  if (symlink(generation.path().filename().c_str(), draft.c_str()) != 0)
    return FailWithErrno("cannot write the git cache");
  return RenameInCache(draft, folder_ / "current");
}

bool LockedCache::IsSuspect() const { return access((folder_ / "suspect").c_str(), F_OK) == 0; }

void LockedCache::ClearSuspicion() const { RemoveQuietly(folder_ / "suspect"); }

void LockedCache::RemoveOldGenerations() const { RemoveGenerationsBut(folder_, CurrentName(folder_)); }

void LockedCache::RemoveAll() const {
  RemoveGenerationsBut(folder_, {});
  std::error_code absent;
  const auto is_folder = [&](const fs::path& entry) { return fs::is_directory(entry, absent); };
  if (std::ranges::none_of(CacheEntries(folder_), is_folder)) RemoveQuietly(folder_);
}

void TrimCache(const fs::path& cache, std::uintmax_t max_bytes) {
  if (AgeOf(cache / "trimmed") < kTrimEvery || !WriteFile(cache / "trimmed", "")) return;
  struct Use {
    Duration age;
    std::uintmax_t bytes;
    fs::path folder;
  };
  std::vector<Use> uses;
  std::uintmax_t total = 0;
  // The folder is the user's choice, and may hold other things.
  for (const auto& folder : CacheEntries(cache)) {
    if (IsCacheKey(folder.filename()))
      total += uses.emplace_back(Use{AgeOf(folder), BytesUnder(folder), folder}).bytes;
  }
  std::ranges::sort(uses, std::greater(), &Use::age);
  for (const Use& use : uses) {
    if (use.age < (total > max_bytes ? Duration(kIdleAfter) : kForgottenAfter)) break;
    if (const auto locked = LockedCache::TryLock(use.folder)) {
      locked->RemoveAll();
      total -= use.bytes;
    }
  }
}

}  // namespace weft::source
