#pragma once

#include <unordered_set>

#include "mesh/store.h"
#include "sync/subtrees.h"

namespace weft::sync {

// The paths that have been taken out of sync through the API.
class Claims {
 public:
  static Result<Claims> Read(mesh::Snapshot& snapshot) {
    const auto nodes = snapshot.Claims();
    if (!nodes) return Fail(nodes);
    Claims claims;
    for (const mesh::StoredNode& stored : *nodes) claims.Add(stored.node.path, stored.claim);
    return claims;
  }

  void Add(const mesh::Path& path, mesh::SyncBehavior claim) {
    if (claim == mesh::SyncBehavior::kExcludeThisOnly) single_.insert(path);
    if (claim == mesh::SyncBehavior::kExcludeThisAndChildren) subtrees_.Add(path);
  }

  [[nodiscard]] bool Cover(const mesh::Path& path) const {
    return (!single_.empty() && single_.contains(path)) || subtrees_.Cover(path);
  }

 private:
  std::unordered_set<mesh::Path> single_;
  Subtrees subtrees_;
};

}  // namespace weft::sync
