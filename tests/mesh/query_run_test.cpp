#include <fmt/format.h>

#include "mesh/query.h"
#include "tests/support/faulty_store.h"
#include "tests/support/store_writes.h"
#include "tests/support/stores.h"

namespace weft::test::query_run {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;
using Call = FaultyStore::Call;

class QueryRun : public OnEachStore {
 protected:
  Result<mesh::Page> Ask(const std::string& text, const std::string& token = {}) {
    mesh::Query query = Must(mesh::ParseQuery(text));
    query.continue_token = token;
    return RunQuery(*Must(counted_.Read()), query, visible_);
  }

  // The ids of each page, joined by spaces.
  std::vector<std::string> Pages(const std::string& text) {
    std::vector<std::string> pages;
    std::string token;
    do {
      const mesh::Page page = Must(Ask(text, token));
      std::vector<std::string> ids;
      for (const auto& stored : page.items) ids.emplace_back(stored.node.path.id());
      pages.push_back(Join(ids, " "));
      token = page.continue_token;
    } while (!token.empty());
    return pages;
  }

  void InsertNumbered(int count) {
    std::vector<mesh::StoredNode> nodes;
    for (int i = 0; i < count; ++i) {
      nodes.push_back(
          BareNode(fmt::format("A/{:04}", i), i == count - 1 ? "Rare" : "Common", std::to_string(-i)));
    }
    InsertNodes(*store_, nodes);
  }

  FaultyStore counted_{*store_};
  mesh::Visibility visible_;
};
INSTANTIATE_TEST_SUITE_P(, QueryRun, EachStore(), testing::PrintToStringParamName());

TEST_P(QueryRun, AnAbsentPathIsZeroRowsAndAFailureIsNot) {
  EXPECT_THAT(Must(Ask("path:A/none")).items, IsEmpty());
  counted_.FailNext(Call::kScan);
  EXPECT_THAT(Failure(Ask("path:A/none")), StartsWith("StoreUnavailable"));
}

TEST_P(QueryRun, OnlyAPageThatIsNotTheLastHasAToken) {
  InsertPaths(*store_, {"A", "A/a", "A/B", "A/c", "A/c/x", "A/D"});
  EXPECT_THAT(Pages("namespace:a limit:2"), ElementsAre("a B", "c D"));
  EXPECT_THAT(Pages("path:a scope:subtree limit:1"), ElementsAre("A", "a", "B", "c", "x", "D"));
  EXPECT_THAT(Pages("namespace:a sort:path-desc limit:3"), ElementsAre("D c B", "a"));
}

TEST_P(QueryRun, APageHasAHundredRowsByDefaultAndAThousandAtMost) {
  InsertNumbered(1100);
  EXPECT_EQ(Must(Ask("namespace:A")).items.size(), 100);
  const mesh::Page page = Must(Ask("namespace:A limit:5000"));
  EXPECT_EQ(page.items.size(), 1000);
  EXPECT_EQ(Must(Ask("namespace:A limit:5000", page.continue_token)).items.size(), 100);
}

TEST_P(QueryRun, APageReadsOnlyItsOwnRows) {
  InsertNumbered(1100);
  Must(Ask("namespace:A limit:10", Must(Ask("namespace:A limit:10")).continue_token));
  EXPECT_EQ(counted_.Items(Call::kScan), 22);
  counted_.ResetCounts();
  EXPECT_THAT(Pages("namespace:A nodeType:rare"), ElementsAre("1099"));
  EXPECT_EQ(counted_.Items(Call::kScan), 1);
}

TEST_P(QueryRun, FiltersAndSortsReachBeyondTheFirstScan) {
  InsertNumbered(1100);
  EXPECT_THAT(Pages("namespace:A content:<-1097 select:id limit:1"), ElementsAre("1098", "1099"));
  EXPECT_THAT(PathsOfNodes(Must(Ask("namespace:A sort:content select:id limit:2")).items),
              ElementsAre("A/1099", "A/1098"));
}

TEST_P(QueryRun, ASortPutsNumbersBeforeTextsAndAbsentFieldsLast) {
  InsertNodes(*store_,
              {BareNode("A/a"), BareNode("A/b", "", R"({"k":10})"), BareNode("A/c", "", R"({"k":"Z\n"})"),
               BareNode("A/d", "", R"({"k":9.5})"), BareNode("A/e", "", R"({"k":"y"})"),
               BareNode("A/f", "", R"({"k":1e1})"), BareNode("A/g", "", R"({"k":{}})")});
  EXPECT_EQ(Join(Pages("namespace:A sort:content.k limit:1"), " "), "d b f e c a g");
  EXPECT_EQ(Join(Pages("namespace:A sort:content.k-desc limit:1"), " "), "c e b f d a g");
}

TEST_P(QueryRun, HiddenRowsAreLeftOutBeforeTheLimitAndLeaveNoToken) {
  InsertPaths(*store_, {"A/1", "A/2x", "A/3x", "A/4", "A/5", "A/6x"});
  EXPECT_EQ(Pages("namespace:A limit:3").size(), 2);
  visible_ = [](const mesh::Path& path) { return !path.str().ends_with('x'); };
  EXPECT_THAT(Pages("namespace:A limit:3"), ElementsAre("1 4 5"));
  EXPECT_THAT(Pages("namespace:A limit:2 sort:id-desc"), ElementsAre("5 4", "1"));
  visible_ = [](const mesh::Path&) -> Result<bool> { return Fail(mesh::kStoreUnavailable, "no grants"); };
  EXPECT_EQ(Failure(Ask("namespace:A")), "StoreUnavailable: no grants");
}

TEST_P(QueryRun, ADamagedTokenOrOneOfAnotherSortIsRefused) {
  InsertPaths(*store_, {"A/1", "A/2"});
  const std::string token = Must(Ask("namespace:A limit:1")).continue_token;
  EXPECT_THAT(token, testing::MatchesRegex("[-_.A-Za-z0-9]+"));
  EXPECT_THAT(Failure(Ask("namespace:A sort:name", token)), StartsWith("InvalidQuery"));
  for (const std::string& damaged : {token.substr(0, 8), token.substr(1), std::string("%%")}) {
    EXPECT_THAT(Failure(Ask("namespace:A", damaged)), StartsWith("InvalidQuery"));
  }
}

TEST_P(QueryRun, LargeNodesAreMatchedWholeAndEndAPageEarly) {
  const std::string content = R"({"text":")" + std::string(mesh::kMaxPageBytes / 2, 'x') + R"(","last":1})";
  InsertNodes(*store_, {BareNode("A/1", "", content), BareNode("A/2", "", content),
                        BareNode("A/3", "", R"({"last":1})")});
  EXPECT_THAT(Pages("namespace:A content.last:1"), ElementsAre("1 2", "3"));
  EXPECT_THAT(Pages("namespace:A select:id"), ElementsAre("1 2 3"));
  EXPECT_TRUE(Must(Ask("namespace:A limit:1")).items.at(0).node.content == content);
}

TEST_P(QueryRun, ForEachMatchGoesBeyondAPage) {
  InsertNumbered(1100);
  const auto count = [&](const std::string& text) {
    int rows = 0;
    Must(ForEachMatch(*Must(store_->Read()), Must(mesh::ParseQuery(text)), [&](auto&) { return ++rows; }));
    return rows;
  };
  EXPECT_EQ(count("namespace:A"), 1100);
  EXPECT_EQ(count("namespace:A limit:1050"), 1050);
  EXPECT_EQ(count("namespace:A sort:content limit:1050"), 1050);
}

}  // namespace weft::test::query_run
