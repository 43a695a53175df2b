#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "mesh/node.h"

struct git_odb;
struct git_odb_object;

namespace weft::source {

using ObjectId = mesh::BlobId;
// From 40 hexadecimal digits.
std::optional<ObjectId> ParseObjectId(std::string_view hex);
std::string HexOf(const ObjectId& id);

// Has to come before any other call into libgit2.
void StartLibgit2();
// What libgit2 last complained of on this thread.
std::string Libgit2Error();

class GitObject {
 public:
  enum class Type { kCommit, kTree, kBlob, kTag };
  explicit GitObject(git_odb_object* object);

  [[nodiscard]] Type type() const;
  [[nodiscard]] std::string_view bytes() const;

 private:
  std::unique_ptr<git_odb_object, void (*)(git_odb_object*)> object_;
};

// A repository's `objects` folder. Threads that share one wait for each other, so open one a thread.
class ObjectDatabase {
 public:
  static Result<ObjectDatabase> Open(const std::filesystem::path& folder);

  [[nodiscard]] bool Has(const ObjectId& id) const;
  // An object larger than `limit` is kLimitExceeded, and is not inflated.
  [[nodiscard]] Result<GitObject> Read(const ObjectId& id, std::size_t limit) const;

 private:
  explicit ObjectDatabase(git_odb* database);
  std::unique_ptr<git_odb, void (*)(git_odb*)> database_;
};

}  // namespace weft::source
