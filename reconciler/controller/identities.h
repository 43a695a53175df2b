#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/json.h"
#include "controller/manifest_files.h"
#include "mesh/store.h"
#include "resource/feed.h"

namespace weft::controller {

// What an API server would know of a resource, and its file does not say.
struct Identity {
  std::string uid;
  std::int64_t generation = 1;
  WallTime created;
  std::string coverage;            // Of the feed that last listed it.
  std::vector<std::string> specs;  // Digests, the present one last. Only a command keeps the earlier ones.
  std::shared_ptr<const Json> status;
};

// Changes when what the spec means may have, and not with comments, layout or the order of keys.
std::string SpecDigest(const resource::Manifest& manifest);

// Keeps the identities of one kind in the store.
//
// A command that is removed leaves its identity and status behind, under its name and each spec that it has
// had. That is what keeps a reverted commit or a restored folder from running it again.
class Identities {
 public:
  using ByKey = std::map<resource::Key, Identity>;

  Identities(mesh::Store& store, DirectoryKind kind);

  [[nodiscard]] Result<ByKey> Load() const;
  // What a removed command with this name and spec left behind.
  [[nodiscard]] Result<std::optional<Identity>> FindRetired(const resource::Key& key,
                                                            const std::string& spec) const;
  // In one transaction, statuses included.
  Result<> Save(const ByKey& changed, const ByKey& removed, std::stop_token stop) const;

 private:
  Result<> Put(mesh::Transaction& transaction, const ByKey& changed) const;
  Result<> Retire(mesh::Transaction& transaction, const ByKey& removed) const;

  mesh::Store& store_;
  DirectoryKind kind_;
  std::string shelf_;
  std::string retired_shelf_;
};

}  // namespace weft::controller
