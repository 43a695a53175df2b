#include <fnmatch.h>
#include <rapidcheck.h>

#include "mesh/query.h"
#include "mesh/query_pattern.h"
#include "tests/support/store_writes.h"

namespace weft::test::query_match {

mesh::StoredNode Hat() {
  return {.node = {.path = P("Shop/Items/Hat"),
                   .type = P("Catalog/Product"),
                   .name = "Red \"Hat\" *",
                   .category = "10",
                   .order = 9,
                   .content =
                       R"({"Price":1.50,"id":9007199254740993,"sale":true,"none":null,"caf\u00e9":"\u00c9x",)"
                       R"("tags":["a",["b"]],"parts":[{"n":1,"m":2},{"m":3},{"n":5}],"size":{"w":2,"h":3}})"},
          .version = 2,
          .last_modified = std::chrono::sys_days(std::chrono::year(2027) / 1 / 2) + std::chrono::hours(12),
          .last_modified_by = "editor"};
}

bool Holds(const std::string& filter, const mesh::StoredNode& stored = Hat()) {
  return Matches(Must(mesh::ParseQuery("path:Shop scope:subtree " + filter)), stored);
}

TEST(QueryMatch, FiltersHoldAndTheirNegationsDoNot) {
  for (const std::string filter : {"id:hat",
                                   "namespace:shop/items",
                                   "nodeType:x|CATALOG/*",
                                   "name:red*",
                                   "name:*hat*\\*",
                                   "name:*",
                                   "icon:\"\"",
                                   "order:9.0",
                                   "order:<10",
                                   "order:>=9",
                                   "category:<9",
                                   "version:2",
                                   "syncBehavior:include",
                                   "lastModified:2027-01-02",
                                   "lastModified:>2027-01-02",
                                   "lastModified:<=2027-01-02T13:00:00+01:00",
                                   "lastModifiedBy:editor",
                                   "content.price:1.5",
                                   "content.price:>1e0",
                                   "content.id:>9007199254740992",
                                   "content.sale:TRUE",
                                   "content.none:\"\"",
                                   "content.café:ÉX",
                                   "content.tags:b",
                                   "content.parts.n:>4",
                                   "content.size:*",
                                   "content.size.h:3",
                                   "content:*"}) {
    EXPECT_TRUE(Holds(filter)) << filter;
    EXPECT_FALSE(Holds('-' + filter)) << filter;
  }
}

TEST(QueryMatch, FiltersFailAndTheirNegationsHold) {
  for (const std::string filter :
       {"id:ha", "name:red\\*", "name:\"\"", "icon:*", "icon:<z", "order:>9", "category:10.0",
        "content.price:<cheap", "content.id:9007199254740992", "content.none:*", "content.none:null",
        "content.café:éx", "content.size:2", "content.size:>a", "content.price.x:1.5", "content.missing:<1",
        "content.tags:c", "content.w:2"}) {
    EXPECT_FALSE(Holds(filter)) << filter;
    EXPECT_TRUE(Holds('-' + filter)) << filter;
  }
}

TEST(QueryMatch, AllTermsMustHold) {
  EXPECT_TRUE(Holds("order:9 content.sale:true content.size.w:2"));
  EXPECT_FALSE(Holds("order:9 content.sale:true content.size.w:3"));
}

TEST(QueryMatch, ContentNeedNotBeAnObject) {
  EXPECT_TRUE(Holds("content:hi", BareNode("Shop", "", "\"Hi\"")));
  EXPECT_TRUE(Holds("content:>4", BareNode("Shop", "", "5")));
  EXPECT_TRUE(Holds("content:false", BareNode("Shop", "", "false")));
  EXPECT_TRUE(Holds("content.a:1", BareNode("Shop", "", R"([2,{"a":1}])")));
  EXPECT_FALSE(Holds("content:*", BareNode("Shop")));
}

TEST(QueryMatch, EachScopeCoversItsOwnPaths) {
  const auto covered = [](const std::string& scope) {
    std::string marks;
    for (const char* path : {"a", "A/B", "a/b/c", "a/b/c/d", "a/bc"}) {
      marks += Covers(Must(mesh::ParseQuery("path:a/b scope:" + scope)), P(path)) ? 'x' : '.';
    }
    return marks;
  };
  EXPECT_EQ(covered("exact"), ".x...");
  EXPECT_EQ(covered("children"), "..x..");
  EXPECT_EQ(covered("descendants"), "..xx.");
  EXPECT_EQ(covered("subtree"), ".xxx.");
}

TEST(QueryMatch, PatternsAgreeWithFnmatch) {
  EXPECT_TRUE(rc::check([] {
    for (int i = 0; i < 50; ++i) {
      const auto text = *rc::gen::resize(8, rc::gen::container<std::string>(rc::gen::element('a', 'A', 'b')));
      const auto pattern =
          *rc::gen::resize(6, rc::gen::container<std::string>(rc::gen::element('a', 'B', '*')));
      RC_ASSERT(mesh::Pattern(pattern).Matches(text) ==
                (fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD) == 0));
    }
  }));
}

TEST(QueryMatch, APatternThatWouldBacktrackForEverIsAnswered) {
  EXPECT_FALSE(mesh::Pattern(Join(std::vector<std::string>(2000, "*a"), "") + "*b*")
                   .Matches(std::string(1 << 20, 'a')));
}

TEST(NodeJson, ShowsEveryFieldThatIsThereAndContentAsStored) {
  EXPECT_EQ(NodeJson(Hat()),
            R"({"path":"Shop/Items/Hat","id":"Hat","namespace":"Shop/Items","nodeType":"Catalog/Product",)"
            R"("name":"Red \"Hat\" *","category":"10","order":9,"syncBehavior":"Include","version":2,)"
            R"("lastModified":"2027-01-02T12:00:00.000000Z","lastModifiedBy":"editor","content":)" +
                Hat().node.content + "}");
}

TEST(NodeJson, SelectKeepsTheShapeOfContent) {
  const auto selected = [](const std::string& fields) {
    return NodeJson(Hat(), Must(mesh::ParseQuery("path:A select:" + fields)).select);
  };
  EXPECT_EQ(selected("id,path,icon,id"), R"({"path":"Shop/Items/Hat","id":"Hat"})");
  EXPECT_EQ(selected("content.size.h,content.price,content.parts.n,content.tags,content.id.x"),
            R"({"content":{"Price":1.50,"tags":["a",["b"]],"parts":[{"n":1},{"n":5}],"size":{"h":3}}})");
  EXPECT_EQ(selected("content.size.h,content.size"), R"({"content":{"size":{"w":2,"h":3}}})");
  EXPECT_EQ(selected("content.missing"), "{}");
}

}  // namespace weft::test::query_match
