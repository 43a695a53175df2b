#include "source/git_walk.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <span>
#include <unordered_map>

#include "base/text.h"
#include "source/listing_budget.h"

namespace weft::source {
namespace {

// Points into its tree object, which holds "MODE NAME\0ID" for each entry.
struct GitEntry {
  std::string_view name;
  unsigned format = 0;  // The S_IFMT bits of its mode.

  [[nodiscard]] bool is_folder() const { return format == S_IFDIR; }
  [[nodiscard]] ObjectId id() const {
    ObjectId id;
    std::memcpy(id.data(), name.data() + name.size() + 1, id.size());
    return id;
  }
  [[nodiscard]] File::Kind kind() const {
    if (format == S_IFREG) return File::Kind::kRegular;
    return format == S_IFLNK ? File::Kind::kLink : File::Kind::kSubmodule;
  }
};

// Git's order, in which a folder's name ends in a slash. It is the byte order of the files' whole names.
int CompareGitEntries(const GitEntry& a, const GitEntry& b) {
  const std::size_t shared = std::min(a.name.size(), b.name.size());
  if (const int order = std::memcmp(a.name.data(), b.name.data(), shared); order != 0) return order;
  const auto next = [shared](const GitEntry& entry) -> int {
    if (shared < entry.name.size()) return static_cast<unsigned char>(entry.name[shared]);
    return entry.is_folder() ? '/' : 0;
  };
  return next(a) - next(b);
}

std::optional<GitEntry> TakeGitEntry(std::string_view& bytes) {
  const std::size_t end = bytes.find('\0');
  if (end == std::string_view::npos || bytes.size() - end <= sizeof(ObjectId)) return std::nullopt;
  unsigned mode = 0;
  const auto [space, error] = std::from_chars(bytes.data(), bytes.data() + end, mode, 8);
  if (error != std::errc() || *space != ' ') return std::nullopt;
  const std::string_view name(space + 1, bytes.data() + end);
  if (name.empty() || name.contains('/')) return std::nullopt;
  bytes.remove_prefix(end + 1 + sizeof(ObjectId));
  return GitEntry{name, mode & S_IFMT};
}

// Reads each distinct folder once, up to a total size.
class GitFolders {
 public:
  GitFolders(const ObjectDatabase& objects, const ListingBudget& limits)
      : objects_(objects), bytes_left_(limits.max_name_bytes()), entries_left_(limits.max_entries()) {}

  Result<std::span<const GitEntry>> Entries(const ObjectId& id) {
    if (const auto known = folders_.find(id); known != folders_.end()) return known->second.entries;
    auto object = objects_.Read(id, bytes_left_);
    if (!object) return object.error().reason == kLimitExceeded ? TooLarge() : Fail(object);
    if (object->type() != GitObject::Type::kTree) return Malformed(id);
    bytes_left_ -= object->bytes().size();
    auto entries = Parse(id, object->bytes());
    if (!entries) return Fail(entries);
    return folders_.emplace(id, Folder{std::move(*object), std::move(*entries)}).first->second.entries;
  }

 private:
  struct Folder {
    GitObject object;
    std::vector<GitEntry> entries;
  };

  struct IdHash {
    std::size_t operator()(const ObjectId& id) const {
      return std::hash<std::string_view>()({reinterpret_cast<const char*>(id.data()), id.size()});
    }
  };

  static std::unexpected<Error> TooLarge() {
    return Fail(kTooManyFiles, "the source's folders are too large to list (--max-files)");
  }
  static std::unexpected<Error> Malformed(const ObjectId& id) {
    return Fail(kListingFailed, fmt::format("the git tree {} is malformed", HexOf(id)));
  }

  Result<std::vector<GitEntry>> Parse(const ObjectId& id, std::string_view bytes) {
    std::vector<GitEntry> entries;
    while (!bytes.empty()) {
      const auto entry = TakeGitEntry(bytes);
      if (!entry) return Malformed(id);
      if (entries_left_ == 0) return TooLarge();
      --entries_left_;
      entries.push_back(*entry);
    }
    // Some old tools wrote entries out of order, which git tolerates. A name that repeats has no meaning.
    const auto out_of_order = [](const auto& a, const auto& b) { return CompareGitEntries(a, b) >= 0; };
    if (std::ranges::adjacent_find(entries, out_of_order) == entries.end()) return entries;
    std::ranges::sort(entries, std::not_fn(out_of_order));
    if (std::ranges::adjacent_find(entries, out_of_order) != entries.end()) return Malformed(id);
    return entries;
  }

  const ObjectDatabase& objects_;
  std::size_t bytes_left_;
  std::size_t entries_left_;
  std::unordered_map<ObjectId, Folder, IdHash> folders_;
};

// Walks two folders side by side. Without `found` it only counts.
class GitComparison {
 public:
  GitComparison(GitFolders& folders, const Tree::FolderFilter& enter, const ListingBudget& budget,
                Difference* found)
      : folders_(folders),
        enter_(enter),
        before_{budget, found == nullptr ? nullptr : &found->removed},
        after_{budget, found == nullptr ? nullptr : &found->added} {}

  Result<> Walk(const std::optional<ObjectId>& before, const std::optional<ObjectId>& after,
                std::size_t depth) {
    auto old_entries = before ? folders_.Entries(*before) : std::span<const GitEntry>();
    if (!old_entries) return Fail(old_entries);
    auto new_entries = after ? folders_.Entries(*after) : std::span<const GitEntry>();
    if (!new_entries) return Fail(new_entries);

    auto old_entry = old_entries->begin();
    auto new_entry = new_entries->begin();
    while (old_entry != old_entries->end() || new_entry != new_entries->end()) {
      const int order = old_entry == old_entries->end()   ? 1
                        : new_entry == new_entries->end() ? -1
                                                          : CompareGitEntries(*old_entry, *new_entry);
      const GitEntry* was = order <= 0 ? &*old_entry++ : nullptr;
      const GitEntry* is = order >= 0 ? &*new_entry++ : nullptr;
      const bool folder = (is != nullptr ? is : was)->is_folder();
      if (auto step = folder ? Folder(was, is, depth + 1) : Leaf(was, is); !step) return step;
    }
    return {};
  }

  [[nodiscard]] std::size_t added() const { return after_.count; }

 private:
  struct Side {
    ListingBudget budget;
    std::vector<File>* files;
    std::size_t count = 0;
  };

  static std::optional<ObjectId> IdOf(const GitEntry* entry) {
    return entry == nullptr ? std::nullopt : std::optional(entry->id());
  }

  Result<> Folder(const GitEntry* was, const GitEntry* is, std::size_t depth) {
    if (auto room = (is != nullptr ? after_ : before_).budget.AddFolder(depth); !room) return room;
    if (IdOf(was) == IdOf(is)) return {};
    const std::size_t outer = prefix_.size();
    prefix_ += (is != nullptr ? is : was)->name;
    if (prefix_.size() > kMaxPrefixBytes) {
      return Fail(kLimitExceeded, fmt::format("a folder's path is longer than {} bytes", kMaxPrefixBytes));
    }
    Result<> walked;
    if (!enter_ || enter_(prefix_)) {
      prefix_ += '/';
      walked = Walk(IdOf(was), IdOf(is), depth);
    }
    prefix_.resize(outer);
    return walked;
  }

  Result<> Leaf(const GitEntry* was, const GitEntry* is) {
    if (was != nullptr && is != nullptr && was->format == is->format && was->id() == is->id()) {
      return after_.budget.AddFile(prefix_.size() + is->name.size());
    }
    if (was != nullptr) {
      if (auto room = Add(before_, *was); !room) return room;
    }
    return is == nullptr ? Result<>() : Add(after_, *is);
  }

  Result<> Add(Side& side, const GitEntry& entry) {
    ++side.count;
    if (side.files != nullptr) {
      File& file = side.files->emplace_back(File{.blob = entry.id(), .kind = entry.kind()});
      file.name.reserve(prefix_.size() + entry.name.size());
      file.name.append(prefix_).append(entry.name);
    }
    return side.budget.AddFile(prefix_.size() + entry.name.size());
  }

  static constexpr std::size_t kMaxPrefixBytes = 16384;

  GitFolders& folders_;
  const Tree::FolderFilter& enter_;
  Side before_;
  Side after_;
  std::string prefix_;
};

}  // namespace

Result<ObjectId> FindGitFolder(const ObjectDatabase& objects, const ObjectId& top, std::string_view path,
                               std::size_t max_files) {
  ObjectId id = top;
  if (path.empty()) return id;
  GitFolders folders(objects, ListingBudget(max_files, {}));
  for (const std::string_view segment : Split(path, '/')) {
    const auto entries = folders.Entries(id);
    if (!entries) return Fail(entries);
    const auto entry = std::ranges::find(*entries, segment, &GitEntry::name);
    if (entry == entries->end())
      return Fail(kPathNotFound, fmt::format("there is no folder {}", Quoted(path)));
    if (!entry->is_folder()) {
      return Fail(kPathNotFound, fmt::format("{} is not a folder; links and submodules are not followed",
                                             Quoted(std::string_view(path.begin(), segment.end()))));
    }
    id = entry->id();
  }
  return id;
}

Result<Difference> CompareGitFolders(const ObjectDatabase& objects, const std::optional<ObjectId>& before,
                                     const ObjectId& after, const Tree::FolderFilter& enter,
                                     std::size_t max_files, std::stop_token stop) {
  Difference found;
  if (before == after) return found;
  const ListingBudget budget(max_files, std::move(stop));
  GitFolders folders(objects, budget);

  // Counting first refuses a tree that expands without end before any memory goes into its names.
  GitComparison count(folders, enter, budget, nullptr);
  if (const auto walked = count.Walk(before, after, 0); !walked) return Fail(walked);
  found.added.reserve(count.added());
  if (const auto walked = GitComparison(folders, enter, budget, &found).Walk(before, after, 0); !walked) {
    return Fail(walked);
  }
  return found;
}

}  // namespace weft::source
