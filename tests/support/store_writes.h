#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mesh/store.h"
#include "tests/support/expect.h"

namespace weft::test {

// For tests of the store and of what reads it. These go around Writer and its rules.

inline mesh::StoredNode BareNode(std::string_view path, std::string_view type = {},
                                 std::string content = {}) {
  return {.node = {.path = P(path), .type = mesh::Path::Trusted(type), .content = std::move(content)},
          .version = 1};
}

inline std::unique_ptr<mesh::Transaction> BeginWith(mesh::Store& store,
                                                    const std::vector<std::string>& locks = {}) {
  return Must(store.Begin(locks, {}));
}

// Inserts the nodes in one transaction, and logs their creation.
inline void InsertNodes(mesh::Store& store, const std::vector<mesh::StoredNode>& nodes) {
  std::vector<std::string> locks;
  mesh::ChangeSet changes;
  for (const mesh::StoredNode& stored : nodes) {
    locks.push_back(mesh::PartitionLock(stored.node.path));
    changes.changes.push_back({mesh::Change::Kind::kCreated, stored.node.path});
  }
  const auto transaction = BeginWith(store, locks);
  Must(transaction->Insert(nodes));
  Must(transaction->Commit(changes));
}

inline void InsertPaths(mesh::Store& store, const std::vector<std::string>& paths) {
  std::vector<mesh::StoredNode> nodes;
  for (const std::string& path : paths) nodes.push_back(BareNode(path));
  InsertNodes(store, nodes);
}

inline std::vector<std::string> PathsOfNodes(const std::vector<mesh::StoredNode>& nodes) {
  std::vector<std::string> paths;
  for (const mesh::StoredNode& stored : nodes) paths.push_back(stored.node.path.str());
  return paths;
}

// Every path in the store, in order.
inline std::vector<std::string> StoredPaths(mesh::Store& store) {
  return PathsOfNodes(
      Must(Must(store.Read())->Scan({.limit = mesh::kAllRecords, .detail = mesh::Detail::kWithoutContent})));
}

}  // namespace weft::test
