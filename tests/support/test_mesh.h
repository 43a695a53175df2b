#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/mesh.h"
#include "tests/support/faulty_store.h"
#include "tests/support/manual_clock.h"
#include "tests/support/stores.h"

namespace weft::test {

mesh::Node MakeNode(std::string_view path, std::string_view type = {}, std::string content = {});
// `{scope}/_Access/{subject}`, with its role given, or after a "-", denied.
mesh::Node GrantNode(std::string_view scope, std::string_view subject, std::string_view role);
mesh::Node PolicyNode(std::string_view scope, std::string content);

// A mesh put together as `weft run` does, on a manual clock and a store that can be made to fail.
class TestMesh {
 public:
  explicit TestMesh(StoreKind kind);

  // One transaction, written as a pass of the source shop/catalog writes it, with each node from PATH.json.
  // It returns when the mesh has heard of it.
  void Import(const std::vector<mesh::Node>& nodes, const std::vector<std::string>& pruned = {});
  // The same through any handle of the store, without waiting.
  Result<> ImportThrough(mesh::Store& handle, const std::vector<mesh::Node>& nodes,
                         const std::vector<std::string>& pruned = {});
  void AwaitFeed();
  // The mesh hears of no further commit until ReleaseFeed.
  void HoldFeed();
  void ReleaseFeed();

  // Straight from the store.
  [[nodiscard]] std::optional<mesh::StoredNode> Stored(std::string_view path) const;
  // The value of a series, written as it is scraped; 0 when there is none.
  [[nodiscard]] double Metric(std::string_view series) const;

  TestStore store;
  FaultyStore faulty{*store};
  ManualClock clock;
  metrics::Registry metrics;
  mesh::BuiltinTypes builtin;
  mesh::ChangeFeed feed{faulty};
  mesh::Mesh mesh{faulty, feed, builtin, clock, metrics};

 private:
  std::atomic<mesh::Position> heard_ = 0;
  Subscription hearing_;
};

}  // namespace weft::test
