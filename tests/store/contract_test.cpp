#include <fmt/format.h>
#include <rapidcheck.h>

#include <algorithm>
#include <set>

#include "base/digest.h"
#include "mesh/records.h"
#include "tests/support/store_writes.h"
#include "tests/support/stores.h"

namespace weft::test::contract {

using mesh::Path;
using mesh::Scope;
using mesh::StoredNode;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

class Contract : public OnEachStore {
 protected:
  std::vector<std::string> Scan(const mesh::Range& range) {
    return PathsOfNodes(Must(Must(store_->Read())->Scan(range)));
  }
  std::optional<StoredNode> Get(std::string_view path) {
    return Must(mesh::GetNode(*Must(store_->Read()), P(path)));
  }
};
INSTANTIATE_TEST_SUITE_P(, Contract, EachStore(), testing::PrintToStringParamName());

StoredNode FullNode() {
  return {.node = {.path = P("Shop/Ünï 'q' \"x\" \\ $1 %_"),
                   .type = P("Types/Item"),
                   .name = "Robert'); DROP TABLE weft_nodes;--",
                   .description = "two\nlines\tand \\N",
                   .category = "007",
                   .icon = "🧵",
                   .order = std::numeric_limits<std::int64_t>::min(),
                   .content = R"({"z":9223372036854775807,"a":"\u0000","n":1.50})"},
          .version = 7,
          .last_modified = WallTime(std::chrono::microseconds(1'798'761'600'123'456)),
          .last_modified_by = "editor",
          .origin = mesh::Origin{{"shop", "catalog"}, "a/b.json", {0, 255, 0, 10, 92}},
          .claim = mesh::SyncBehavior::kExcludeThisAndChildren,
          .edited = true};
}

auto Everything(const StoredNode& s) {
  const mesh::Node& n = s.node;
  return std::tuple(n.path.str(), n.type.str(), n.name, n.description, n.category, n.icon, n.order, n.content,
                    s.version, s.last_modified, s.last_modified_by, s.origin, s.claim, s.edited);
}

TEST_P(Contract, EveryFieldComesBackAsItWasWritten) {
  const std::vector nodes{FullNode(), BareNode("Shop")};
  InsertNodes(*store_, nodes);
  for (const StoredNode& stored : nodes)
    EXPECT_EQ(Everything(Get(stored.node.path.str()).value()), Everything(stored));
}

TEST_P(Contract, UpdateReplacesEveryFieldAndTheSpelling) {
  const StoredNode bare = BareNode(FullNode().node.path.Folded());
  InsertNodes(*store_, {bare});
  for (const StoredNode& next : {FullNode(), bare}) {
    const auto transaction = BeginWith(*store_);
    Must(transaction->Update({&next, 1}));
    Must(transaction->Commit({}));
    EXPECT_EQ(Everything(Get(bare.node.path.str()).value()), Everything(next));
  }
}

TEST_P(Contract, GetAnswersInTheOrderAskedInAnyAsciiCase) {
  InsertPaths(*store_, {"A/One", "A/Two", "A/É"});
  std::vector<std::string> found;
  for (const auto& stored :
       Must(Must(store_->Read())
                ->Get(std::vector{P("a/TWO"), P("A/None"), P("A/One"), P("A/é"), P("A/two")}))) {
    found.push_back(stored ? stored->node.path.str() : "absent");
  }
  EXPECT_THAT(found, ElementsAre("A/Two", "absent", "A/One", "absent", "A/Two"));
}

TEST_P(Contract, EmptyBatchesAreAllowed) {
  const auto transaction = BeginWith(*store_);
  EXPECT_THAT(Must(transaction->Get({})), IsEmpty());
  EXPECT_THAT(Must(transaction->TypesExist({})), IsEmpty());
  EXPECT_THAT(Must(transaction->CountInstances({}, 1)), IsEmpty());
  EXPECT_THAT(Must(transaction->GetRecords("s", {})), IsEmpty());
  Must(transaction->Insert({}));
  Must(transaction->Update({}));
  Must(transaction->Delete({}));
  Must(transaction->PutRecords("s", {}));
  Must(transaction->DeleteRecords("s", {}));
  Must(transaction->Commit({}));
}

TEST_P(Contract, TheLongestPathsAndTheLargestContentFit) {
  const std::string path = RandomHex(mesh::kMaxPathBytes / 2).replace(500, 1, "/");
  const std::string content = '"' + std::string(kMaxFileBytes, 'x') + '"';
  InsertNodes(*store_, {BareNode(path, RandomHex(mesh::kMaxPathBytes / 2), content)});
  EXPECT_TRUE(Get(path)->node.content == content);
}

TEST_P(Contract, LargeBatchesAreWrittenReadAndDeleted) {
  std::vector<StoredNode> nodes;
  std::vector<Path> paths;
  for (int i = 0; i < 3001; ++i) {
    paths.push_back(nodes.emplace_back(BareNode(fmt::format("P{}/n", i), "T", std::to_string(i))).node.path);
  }
  InsertNodes(*store_, nodes);
  const auto transaction = BeginWith(*store_);
  for (StoredNode& stored : nodes) stored.node.content += std::string(1000, '0');
  Must(transaction->Update(nodes));
  const auto found = Must(transaction->Get(paths));
  for (std::size_t i = 0; i < nodes.size(); ++i) ASSERT_EQ(found[i]->node.content, nodes[i].node.content);
  Must(transaction->Delete(std::span(paths).subspan(1)));
  Must(transaction->Commit({}));
  EXPECT_THAT(StoredPaths(*store_), ElementsAre("P0/n"));
}

TEST_P(Contract, ScopesLeaveOutNeighboursThatShareAPrefix) {
  InsertPaths(*store_, {"A", "A-b", "A.b/c", "A/b", "A/b-c", "A/b/c", "A/B0", "A/f/g", "A0", "Ab"});
  EXPECT_THAT(Scan({P("a"), Scope::kExact}), ElementsAre("A"));
  EXPECT_THAT(Scan({P("a"), Scope::kChildren}), ElementsAre("A/b", "A/b-c", "A/B0"));
  EXPECT_THAT(Scan({P("a"), Scope::kDescendants}), ElementsAre("A/b", "A/b-c", "A/b/c", "A/B0", "A/f/g"));
  EXPECT_THAT(Scan({P("a/b"), Scope::kSubtree}), ElementsAre("A/b", "A/b/c"));
  EXPECT_THAT(Scan({Path(), Scope::kChildren}), ElementsAre("A", "A-b", "A0", "Ab"));
}

TEST_P(Contract, AScanCanLeaveContentOut) {
  InsertNodes(*store_, {BareNode("A", "", "1"), BareNode("A/b", "", "2")});
  for (const Scope scope : {Scope::kExact, Scope::kChildren, Scope::kDescendants}) {
    const auto snapshot = Must(store_->Read());
    EXPECT_NE(Must(snapshot->Scan({P("A"), scope})).at(0).node.content, "");
    EXPECT_EQ(
        Must(snapshot->Scan({.anchor = P("A"), .scope = scope, .detail = mesh::Detail::kWithoutContent}))
            .at(0)
            .node.content,
        "");
  }
}

Path RandomPath(int max_segments) {
  std::vector<std::string> segments(*rc::gen::inRange(1, max_segments + 1));
  for (auto& segment : segments) {
    segment = *rc::gen::element<std::string>("a", "A", "a-", "a0", "a b", "_a", "Z", "é", "É", "~");
  }
  return P(Join(segments, "/"));
}

bool InRange(const mesh::Range& range, const mesh::Node& node) {
  if (node.path <= range.after || (range.type && node.type != *range.type)) return false;
  if (range.scope == Scope::kExact) return node.path == range.anchor;
  if (range.scope == Scope::kChildren) return node.path.Parent() == range.anchor;
  return node.path.IsWithin(range.anchor) && (range.scope == Scope::kSubtree || node.path != range.anchor);
}

TEST_P(Contract, AScanGivesWhatFilteringASortedListGives) {
  EXPECT_TRUE(rc::check([&] {
    const auto type = [] { return Path::Trusted(*rc::gen::element<std::string>("", "T", "t", "U")); };
    std::set<Path> paths;
    for (int i = 0; i < 60; ++i) paths.insert(RandomPath(3));
    std::vector<StoredNode> nodes;
    for (const Path& path : paths) nodes.push_back(BareNode(path.str(), type().str()));
    const auto transaction = BeginWith(*store_);
    Must(transaction->Insert(nodes));

    for (const Scope scope : {Scope::kExact, Scope::kChildren, Scope::kDescendants, Scope::kSubtree}) {
      mesh::Range range{
          .anchor = RandomPath(2), .scope = scope, .limit = *rc::gen::inRange<std::size_t>(1, 9)};
      if (*rc::gen::arbitrary<bool>()) range.after = RandomPath(3);
      if (*rc::gen::arbitrary<bool>()) range.type = type();
      std::vector<std::string> expected;
      for (const StoredNode& stored : nodes) {
        if (InRange(range, stored.node) && expected.size() < range.limit)
          expected.push_back(stored.node.path.str());
      }
      RC_ASSERT(PathsOfNodes(Must(transaction->Scan(range))) == expected);
    }
  }));
}

TEST_P(Contract, ClaimsListsOnlyClaimedNodes) {
  InsertNodes(*store_, {BareNode("A"), FullNode()});
  const auto claims = Must(Must(store_->Read())->Claims());
  EXPECT_THAT(PathsOfNodes(claims), ElementsAre(FullNode().node.path.str()));
  EXPECT_EQ(claims.at(0).node.content, "");
}

TEST_P(Contract, InstancesAreCountedOutsideHomesAndWithoutTheTypeItself) {
  InsertNodes(*store_, {BareNode("T", "T"), BareNode("A/1", "t"), BareNode("é/2", "T"),
                        BareNode("~me/3", "T"), BareNode("U")});
  const std::vector types{P("U"), P("t"), P("V")};
  const auto check = [&](mesh::Snapshot& view) {
    EXPECT_THAT(Must(view.TypesExist(types)), ElementsAre(true, true, false));
    EXPECT_THAT(Must(view.CountInstances(types, 100)), ElementsAre(0, 2, 0));
    EXPECT_THAT(Must(view.CountInstances(types, 1)), ElementsAre(0, 1, 0));
  };
  check(*Must(store_->Read()));
  check(*BeginWith(*store_));
}

TEST_P(Contract, RecordsAreKeptPerShelfInByteOrder) {
  using mesh::Record;
  const std::string longest = 'z' + RandomHex(1000).substr(1);
  const auto transaction = BeginWith(*store_);
  Must(transaction->PutRecords(
      "s", std::vector<Record>{
               {"b", "old"}, {"\xff", "é"}, {"", ""}, {"B", "2"}, {longest, "3"}, {"b", "1"}, {"x", "x"}}));
  Must(mesh::PutRecord(*transaction, "s2", {"b", "other"}));
  Must(mesh::DeleteRecord(*transaction, "s", "x"));
  Must(transaction->Commit({}));

  const auto snapshot = Must(store_->Read());
  EXPECT_THAT(Must(snapshot->ScanRecords("s", mesh::kAllRecords)),
              ElementsAre(Record{"", ""}, Record{"B", "2"}, Record{"b", "1"}, Record{longest, "3"},
                          Record{"\xff", "é"}));
  EXPECT_EQ(Must(snapshot->ScanRecords("s", 2)).size(), 2);
  EXPECT_THAT(Must(snapshot->GetRecords("s", std::vector<std::string>{"b", "x", ""})),
              ElementsAre("1", std::nullopt, ""));
}

TEST_P(Contract, ADroppedTransactionLeavesNothing) {
  {
    const auto transaction = BeginWith(*store_);
    Must(transaction->Insert(std::vector{BareNode("A")}));
    Must(mesh::PutRecord(*transaction, "s", {"k", "v"}));
    EXPECT_TRUE(Must(mesh::GetNode(*transaction, P("A"))));
  }
  EXPECT_FALSE(Get("A"));
  EXPECT_EQ(Must(mesh::GetRecord(*BeginWith(*store_), "s", "k")), std::nullopt);
}

TEST_P(Contract, ATransactionThatFailedCannotCommit) {
  InsertPaths(*store_, {"A"});
  const auto transaction = BeginWith(*store_);
  std::ignore = transaction->Insert(std::vector{BareNode("B"), BareNode("a")});
  std::ignore = transaction->Insert(std::vector{BareNode("C")});
  EXPECT_THAT(Failure(transaction->Commit({})), StartsWith("StoreUnavailable"));
  InsertPaths(*store_, {"D"});
  EXPECT_THAT(StoredPaths(*store_), ElementsAre("A", "D"));
}

TEST_P(Contract, CommitEndsTheTransactionAndFreesItsLocks) {
  const auto transaction = BeginWith(*store_, {"partition/a"});
  Must(transaction->Commit({}));
  InsertPaths(*store_, {"A"});
  EXPECT_THAT(Failure(transaction->Insert(std::vector{BareNode("B")})), StartsWith("StoreUnavailable"));
  EXPECT_THAT(StoredPaths(*store_), ElementsAre("A"));
}

TEST_P(Contract, ASnapshotNeitherWaitsForAWriterNorSeesItsCommit) {
  const auto transaction = BeginWith(*store_, {"partition/a"});
  Must(transaction->Insert(std::vector{BareNode("A")}));
  const auto snapshot = Must(store_->Read());
  Must(transaction->Commit({.changes = {{mesh::Change::Kind::kCreated, P("A")}}}));
  EXPECT_FALSE(Must(mesh::GetNode(*snapshot, P("A"))));
  EXPECT_EQ(Must(snapshot->Head()), 0);
  EXPECT_TRUE(Get("A"));
}

}  // namespace weft::test::contract
