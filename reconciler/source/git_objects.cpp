#include "source/git_objects.h"

#include <fmt/format.h>
#include <git2.h>
#include <git2/sys/alloc.h>

#include <array>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <mutex>

#include "base/digest.h"
#include "base/text.h"
#include "source/git_errors.h"

namespace weft::source {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;
constexpr std::size_t kMaxDeltaBaseBytes = 128 * kMebibyte;

// While one lives, libgit2 gets no larger block on this thread. That bounds a read at no cost, where asking
// for each object's size first would walk its chain of deltas twice, and still miss a huge base in that
// chain.
class AllocationCeiling {
 public:
  explicit AllocationCeiling(std::size_t bytes) : bytes_(bytes) { current_ = this; }
  AllocationCeiling(const AllocationCeiling&) = delete;
  AllocationCeiling& operator=(const AllocationCeiling&) = delete;
  ~AllocationCeiling() { current_ = nullptr; }

  [[nodiscard]] bool was_hit() const { return was_hit_; }

  static bool Allows(std::size_t count, std::size_t size = 1) {
    if (current_ == nullptr || size == 0 || count <= current_->bytes_ / size) return true;
    current_->was_hit_ = true;
    return false;
  }

 private:
  static inline thread_local AllocationCeiling* current_ = nullptr;
  std::size_t bytes_;
  bool was_hit_ = false;
};

[[maybe_unused]] void* BoundedArray(void* block, std::size_t count, std::size_t size, const char*, int) {
  return AllocationCeiling::Allows(count, size) ? reallocarray(block, count, size) : nullptr;
}

template <class Allocator>
Allocator BoundedAllocator() {
  Allocator hooks{};
  hooks.gmalloc = [](std::size_t size, const char*, int) {
    return AllocationCeiling::Allows(size) ? std::malloc(size) : nullptr;
  };
  hooks.grealloc = [](void* block, std::size_t size, const char*, int) {
    return AllocationCeiling::Allows(size) ? std::realloc(block, size) : nullptr;
  };
  hooks.gfree = std::free;
  // From 1.7, libgit2 builds the others out of those three.
  if constexpr (requires { hooks.gcalloc; }) {
    hooks.gcalloc = [](std::size_t count, std::size_t size, const char*, int) {
      return AllocationCeiling::Allows(count, size) ? std::calloc(count, size) : nullptr;
    };
    hooks.greallocarray = BoundedArray;
    hooks.gmallocarray = [](std::size_t count, std::size_t size, const char* file, int line) {
      return BoundedArray(nullptr, count, size, file, line);
    };
    hooks.gstrdup = [](const char* text, const char*, int) { return strdup(text); };
    hooks.gstrndup = [](const char* text, std::size_t size, const char*, int) { return strndup(text, size); };
    hooks.gsubstrdup = [](const char* text, std::size_t size, const char*, int) {
      auto* copy = static_cast<char*>(std::calloc(size + 1, 1));
      return copy == nullptr ? copy : static_cast<char*>(std::memcpy(copy, text, size));
    };
  }
  return hooks;
}

void ConfigureLibgit2() {
  git_libgit2_init();
  auto allocator = BoundedAllocator<git_allocator>();
  git_libgit2_opts(GIT_OPT_SET_ALLOCATOR, &allocator);
  // A pass reads each object once, git has checked what it fetched, and zlib's checksum finds later damage.
  git_libgit2_opts(GIT_OPT_ENABLE_CACHING, 0);
  git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
  // Mapped pages of a pack count as our memory. A pass reads a pack mostly in order, so small windows do.
  git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, 2 * kMebibyte);
  git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, 16 * kMebibyte);
  // We run nothing that a repository configures, so one that is mounted from another user is safe to read.
  git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
  for (const int level : {GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG, GIT_CONFIG_LEVEL_GLOBAL}) {
    git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
  }
  // None of these changes how refs and objects are read.
  std::array extensions{"partialclone", "preciousobjects", "relativeworktrees", "worktreeconfig"};
  git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
}

// libgit2 shares a pack, with its lock and up to 16 MiB of delta bases, among all that open it by one name.
std::filesystem::path NextSpellingOf(std::filesystem::path folder) {
  constexpr unsigned kSpellings = 4;
  static std::atomic<unsigned> opened;
  for (unsigned dots = opened++ % kSpellings; dots > 0; --dots) folder /= ".";
  return folder;
}

git_oid OidOf(const ObjectId& id) {
  git_oid oid{};
  std::memcpy(oid.id, id.data(), id.size());
  return oid;
}

std::size_t SizeOfObject(git_odb* database, const ObjectId& id) {
  const git_oid oid = OidOf(id);
  std::size_t size = 0;
  git_object_t type{};
  return git_odb_read_header(&size, &type, database, &oid) == 0 ? size
                                                                : std::numeric_limits<std::size_t>::max();
}

// Nullopt when it takes a block larger than `ceiling`.
Result<std::optional<GitObject>> ReadUnder(git_odb* database, const ObjectId& id, std::size_t ceiling) {
  const git_oid oid = OidOf(id);
  git_odb_object* object = nullptr;
  const AllocationCeiling guard(ceiling);
  if (git_odb_read(&object, database, &oid) == 0) return GitObject(object);
  if (guard.was_hit()) return std::nullopt;
  return Fail(kReadFailed, fmt::format("cannot read the git object {}: {}", HexOf(id), Libgit2Error()));
}

}  // namespace

std::optional<ObjectId> ParseObjectId(std::string_view hex) {
  ObjectId id;
  if (hex.size() != 2 * id.size()) return std::nullopt;
  for (std::size_t i = 0; i < id.size(); ++i) {
    const char* digits = hex.data() + 2 * i;
    if (std::from_chars(digits, digits + 2, id[i], 16).ptr != digits + 2) return std::nullopt;
  }
  return id;
}

std::string HexOf(const ObjectId& id) { return Hex({reinterpret_cast<const char*>(id.data()), id.size()}); }

void StartLibgit2() {
  static std::once_flag once;
  std::call_once(once, ConfigureLibgit2);
}

std::string Libgit2Error() {
  const git_error* error = git_error_last();
  return error == nullptr ? "unknown cause" : Printable(error->message);
}

GitObject::GitObject(git_odb_object* object) : object_(object, git_odb_object_free) {}

GitObject::Type GitObject::type() const {
  switch (git_odb_object_type(object_.get())) {
    case GIT_OBJECT_COMMIT:
      return Type::kCommit;
    case GIT_OBJECT_TREE:
      return Type::kTree;
    case GIT_OBJECT_TAG:
      return Type::kTag;
    default:
      return Type::kBlob;
  }
}

std::string_view GitObject::bytes() const {
  return {static_cast<const char*>(git_odb_object_data(object_.get())), git_odb_object_size(object_.get())};
}

ObjectDatabase::ObjectDatabase(git_odb* database) : database_(database, git_odb_free) {}

Result<ObjectDatabase> ObjectDatabase::Open(const std::filesystem::path& folder) {
  StartLibgit2();
  git_odb* database = nullptr;
  if (git_odb_open(&database, NextSpellingOf(folder).c_str()) != 0) {
    return Fail(kReadFailed, "cannot open the repository's objects: " + Libgit2Error());
  }
  return ObjectDatabase(database);
}

bool ObjectDatabase::Has(const ObjectId& id) const {
  const git_oid oid = OidOf(id);
  return git_odb_exists(database_.get(), &oid) == 1;
}

Result<GitObject> ObjectDatabase::Read(const ObjectId& id, std::size_t limit) const {
  auto object = ReadUnder(database_.get(), id, limit + kMebibyte);
  if (object && !*object && SizeOfObject(database_.get(), id) <= limit) {
    object = ReadUnder(database_.get(), id, kMaxDeltaBaseBytes);
    if (object && !*object) {
      return Fail(kLimitExceeded, fmt::format("git stores it as a change to an object of more than {} bytes",
                                              kMaxDeltaBaseBytes));
    }
  }
  if (!object) return Fail(object);
  if (!*object || (*object)->bytes().size() > limit) {
    return Fail(kLimitExceeded, fmt::format("larger than the limit of {} bytes", limit));
  }
  return std::move(**object);
}

}  // namespace weft::source
