#include "source/git_tree.h"

#include <fmt/format.h>

#include "base/file.h"
#include "source/git_errors.h"
#include "source/git_walk.h"

namespace weft::source {
namespace {

struct GitCommit {
  ObjectId id;
  ObjectId folder;  // The tree at the source's `path`.
};

// A commit starts with "tree ID", and a tag with "object ID".
Result<ObjectId> FirstHeaderOf(const GitObject& object, const ObjectId& id) {
  const std::string_view line = object.bytes().substr(0, object.bytes().find('\n'));
  if (const auto target = ParseObjectId(line.substr(line.find(' ') + 1))) return *target;
  return Fail(kListingFailed, fmt::format("the git object {} is malformed", HexOf(id)));
}

Result<GitCommit> ReadGitCommit(const ObjectDatabase& objects, const GitFiles& files, ObjectId id) {
  constexpr int kMaxNestedTags = 16;
  for (int tags = 0; tags <= kMaxNestedTags; ++tags) {
    const auto object = objects.Read(id, kMaxFileBytes);
    if (!object) return Fail(object);
    if (object->type() != GitObject::Type::kCommit && object->type() != GitObject::Type::kTag) break;
    const auto target = FirstHeaderOf(*object, id);
    if (!target) return Fail(target);
    if (object->type() == GitObject::Type::kCommit) {
      const auto folder = FindGitFolder(objects, *target, files.path, files.max_files);
      if (!folder) return Fail(folder, "commit " + HexOf(id).substr(0, 12));
      return GitCommit{id, *folder};
    }
    id = *target;
  }
  return Fail(kRefNotFound, fmt::format("{} is not a commit", HexOf(id)));
}

class GitBlobReader final : public BlobReader {
 public:
  explicit GitBlobReader(ObjectDatabase objects) : objects_(std::move(objects)) {}

  Result<std::string_view> Read(const File& file) override {
    last_.reset();
    auto object = objects_.Read(file.blob, kMaxFileBytes);
    if (!object) return Fail(object);
    return last_.emplace(std::move(*object)).bytes();
  }

 private:
  ObjectDatabase objects_;
  std::optional<GitObject> last_;
};

class GitTree final : public Tree {
 public:
  GitTree(GitFiles files, ObjectDatabase objects, const GitCommit& commit)
      : files_(std::move(files)),
        objects_(std::move(objects)),
        folder_(commit.folder),
        revision_(HexOf(commit.id)) {}

  [[nodiscard]] const Revision& revision() const override { return revision_; }

  Result<std::vector<File>> List(const FolderFilter& enter, std::stop_token stop) override {
    auto all = CompareGitFolders(objects_, std::nullopt, folder_, enter, files_.max_files, std::move(stop));
    if (!all) return Fail(all);
    return std::move(all->added);
  }

  // Whatever is wrong here may be the baseline's fault. If it is the head's, the full listing says so.
  Result<std::optional<Difference>> Since(const Revision& baseline, std::stop_token stop) override {
    if (baseline == revision_) return Difference();
    const auto id = ParseObjectId(baseline);
    if (!id) return std::nullopt;
    const auto before = ReadGitCommit(objects_, files_, *id);
    if (!before) return std::nullopt;
    auto difference =
        CompareGitFolders(objects_, before->folder, folder_, {}, files_.max_files, std::move(stop));
    if (difference) return std::move(*difference);
    if (difference.error().reason == kCancelled) return Fail(difference);
    return std::nullopt;
  }

  Result<std::unique_ptr<BlobReader>> NewReader() override {
    auto objects = ObjectDatabase::Open(files_.objects);
    if (!objects) return Fail(objects);
    return std::make_unique<GitBlobReader>(std::move(*objects));
  }

 private:
  GitFiles files_;
  ObjectDatabase objects_;
  ObjectId folder_;
  Revision revision_;
};

Result<std::unique_ptr<Tree>> GitTreeOf(GitFiles files, ObjectDatabase objects, const ObjectId& id) {
  const auto commit = ReadGitCommit(objects, files, id);
  if (!commit) return Fail(commit);
  return std::make_unique<GitTree>(std::move(files), std::move(objects), *commit);
}

}  // namespace

Result<std::unique_ptr<Tree>> OpenGitTree(GitFiles files, const ObjectId& id) {
  auto objects = ObjectDatabase::Open(files.objects);
  if (!objects) return Fail(objects);
  return GitTreeOf(std::move(files), std::move(*objects), id);
}

Result<std::unique_ptr<Tree>> ReopenGitTree(GitFiles files, const Revision& revision) {
  auto objects = ObjectDatabase::Open(files.objects);
  if (!objects) return Fail(objects);
  const auto id = ParseObjectId(revision);
  if (!id || !objects->Has(*id)) return nullptr;
  return GitTreeOf(std::move(files), std::move(*objects), *id);
}

}  // namespace weft::source
