#include "tests/support/test_mesh.h"

#include <fmt/format.h>

#include <set>

#include "mesh/ownership.h"
#include "mesh/records.h"
#include "tests/support/expect.h"

namespace weft::test {

mesh::Node MakeNode(std::string_view path, std::string_view type, std::string content) {
  return {.path = P(path), .type = mesh::Path::Trusted(type), .content = std::move(content)};
}

mesh::Node GrantNode(std::string_view scope, std::string_view subject, std::string_view role) {
  const bool denied = role.starts_with('-');
  return MakeNode(fmt::format("{}/_Access/{}", scope, subject), mesh::kGrantType,
                  fmt::format(R"({{"accessObject":"{}","roles":[{{"role":"{}","denied":{}}}]}})", subject,
                              role.substr(denied ? 1 : 0), denied));
}

mesh::Node PolicyNode(std::string_view scope, std::string content) {
  return MakeNode(fmt::format("{}/_Policy", scope), mesh::kPolicyType, std::move(content));
}

TestMesh::TestMesh(StoreKind kind)
    : store(kind),
      hearing_(feed.OnChanges([this](const mesh::ChangeSet& commit) { heard_ = commit.position; })) {}

void TestMesh::Import(const std::vector<mesh::Node>& nodes, const std::vector<std::string>& pruned) {
  Must(ImportThrough(*store, nodes, pruned));
  AwaitFeed();
}

Result<> TestMesh::ImportThrough(mesh::Store& handle, const std::vector<mesh::Node>& nodes,
                                 const std::vector<std::string>& pruned) {
  const resource::Key source{"shop", "catalog"};
  std::set<mesh::Path> partitions;
  for (const mesh::Node& node : nodes) partitions.insert(node.path.Partition());
  for (const std::string& path : pruned) partitions.insert(P(path).Partition());
  std::vector<std::string> locks;
  for (const mesh::Path& partition : partitions) locks.push_back(mesh::PartitionLock(partition));

  const auto transaction = Must(handle.Begin(locks, {}));
  for (const mesh::Path& partition : partitions) Must(mesh::SetOwner(*transaction, partition, {{source}}));
  mesh::Writer writer(*transaction, builtin, mesh::Writer::Role::kImport, "import", clock.WallNow());
  for (const mesh::Node& node : nodes) {
    const auto stored = Must(mesh::GetNode(*transaction, node.path));
    mesh::Write write{node, stored ? &*stored : nullptr, mesh::Origin{source, node.path.str() + ".json"}};
    Must(writer.Upsert({&write, 1}));
  }
  for (const std::string& path : pruned) {
    const auto stored = Must(mesh::GetNode(*transaction, P(path)));
    const mesh::StoredNode* const doomed = &stored.value();
    Must(writer.Delete({&doomed, 1}));
  }
  return writer.Commit();
}

void TestMesh::AwaitFeed() {
  const mesh::Position head = Must(Must(store->Read())->Head());
  ASSERT_TRUE(Eventually([&] { return heard_ >= head; }));
}

void TestMesh::HoldFeed() {
  faulty.Pause(FaultyStore::Call::kAwaitChanges);
  // A wait that is under way ends only with a commit.
  Must(Must(store->Begin({}, {}))->Commit({.notices = {{mesh::Notice::Kind::kPassRequested, "shop/none"}}}));
  ASSERT_TRUE(Eventually([&] { return faulty.Waiting(FaultyStore::Call::kAwaitChanges) == 1; }));
}

void TestMesh::ReleaseFeed() {
  faulty.Resume(FaultyStore::Call::kAwaitChanges);
  AwaitFeed();
}

std::optional<mesh::StoredNode> TestMesh::Stored(std::string_view path) const {
  return Must(mesh::GetNode(*Must(store->Read()), P(path)));
}

double TestMesh::Metric(std::string_view series) const {
  const std::string scrape = metrics.Scrape();
  const auto at = scrape.find(fmt::format("\n{} ", series));
  return at == std::string::npos ? 0 : std::stod(scrape.substr(at + series.size() + 2));
}

}  // namespace weft::test
