#include <rapidcheck.h>

#include "mesh/query.h"
#include "mesh/query_pattern.h"
#include "tests/support/expect.h"

namespace weft::test::query_parse {

using mesh::FieldRef;
using mesh::Filter;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

TEST(QueryParse, SpellingsOfOneQueryReadAlike) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"path:A/b", "path:A/b"},
      {"  NAMESPACE:/A/\t\r\n Scope:Descendants ", "namespace:A scope:descendants"},
      {"scope:children path:A", "namespace:A"},
      {"namespace:A scope:subtree", "path:A scope:subtree"},
      {"path:'A b' name:O'Brien", R"(path:"A b" name:"O'Brien")"},
      {R"(path:A name:"say \"hi\""|b\*|C:\dir)", R"(path:A name:"say \"hi\""|b\*|C:\\dir)"},
      {"path:A* namespace:B", "namespace:B path:A*"},
      {"path:A -NodeType:T order:>=-1.5", "path:A -nodeType:T order:>=-1.5"},
      {R"(path:A content."a.b".c:">1")", R"(path:A content."a.b".c:">1")"},
      {"path:A lastModified:>2027-01-02T13:00:00+01:00", "path:A lastModified:>2027-01-02T12:00:00.000000Z"},
      {"path:A lastModified:2027-01-02", "path:A lastModified:2027-01-02*"},
      {"limit:5 sort:Name-DESC select:ID,content.x path:A",
       "path:A select:id,content.x sort:name-desc limit:5"},
      {"path:A sort:path-asc", "path:A"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(FormatQuery(Must(mesh::ParseQuery(text))), expected);
}

TEST(QueryParse, AQueryWithoutOneWholePathIsUnanchored) {
  for (const char* text : {"", "nodeType:T", "-path:A", "path:A*", "path:A|B", "path:>A", "namespace:\"\"",
                           "namespace:/", "scope:subtree"}) {
    EXPECT_THAT(Failure(mesh::ParseQuery(text)), StartsWith("UnanchoredQuery")) << text;
  }
}

TEST(QueryParse, AMistakeIsNamed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"name:Red Hat", "needs quotes"},
      {"name:“Red Hat”", "straight quotes"},
      {"name:\"Red", "not closed"},
      {"type:T", "\"type\" is not a field"},
      {"name.first:a", "only content"},
      {"content..a:1", "key is missing"},
      {"name:", "value is missing"},
      {"name:a|", "value is missing"},
      {"order:>five", "not a number"},
      {"order:<1|>5", "straight after its colon"},
      {"order:=1", "straight after its colon"},
      {"lastModified:>yesterday", "2027-01-02"},
      {"scope:all", "exact, children, descendants, subtree"},
      {"limit:0", "whole number"},
      {"limit:-1", "whole number"},
      {"limit:99999999999999999999999", "whole number"},
      {"limit:1 limit:2", "twice"},
      {"sort:name,order", "one field"},
      {"select:path,", "not a field"},
      {"name:\xff", "UTF-8"},
      {"name:" + std::string(9000, 'a'), "8192 bytes"},
      {Join(std::vector<std::string>(32, "name:a"), " "), "32 terms"},
      {"name:" + Join(std::vector<std::string>(256, "a"), "|"), "256 values"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(Failure(mesh::ParseQuery("path:A " + text)),
                AllOf(StartsWith("InvalidQuery"), HasSubstr(cause)));
  }
  EXPECT_THAT(Failure(mesh::ParseQuery("path:A//b")),
              AllOf(StartsWith("InvalidQuery"), HasSubstr("empty segment")));
}

TEST(QueryParse, UsersTextSurvivesFormattingAndParsing) {
  EXPECT_TRUE(rc::check([] {
    const auto text = [] {
      return Join(*rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
                      "a", " ", "\"", "'", "\\", "*", "|", ":", ".", ",", ">", "=", "-desc", "“")),
                  "");
    };
    const FieldRef field{FieldRef::Name::kContent, {text()}};
    const mesh::Query query{.anchor = P("a" + text()),
                            .filters = {{field, Filter::Op::kMatches, {mesh::Pattern::Escape(text()) + '*'}},
                                        {field, Filter::Op::kLess, {text(), text()}, true}},
                            .select = {field},
                            .sort = field};
    const mesh::Query read = Must(mesh::ParseQuery(FormatQuery(query)));
    RC_ASSERT(read.anchor.str() == query.anchor.str());
    RC_ASSERT(read.filters.size() == 2U);
    for (const int i : {0, 1}) {
      RC_ASSERT(read.filters[i].values == query.filters[i].values);
      RC_ASSERT(read.filters[i].op == query.filters[i].op);
      RC_ASSERT(read.filters[i].field.keys == field.keys);
    }
    RC_ASSERT(read.select.at(0).keys == field.keys);
    RC_ASSERT(read.sort.keys == field.keys);
    RC_ASSERT(!read.descending);
  }));
}

}  // namespace weft::test::query_parse
