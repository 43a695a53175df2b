#include "mesh/node_reader.h"

#include <fmt/format.h>

#include "tests/support/expect.h"
#include "tests/support/generators.h"

namespace weft::mesh::node_reader_test {

using namespace test;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using From = NodeReader::From;

NodeObject Read(std::string_view json, From from = From::kFile) {
  return Must(NodeReader().Read(json, from)).value();
}
std::string Fault(std::string_view json, From from = From::kFile) {
  return Failure(NodeReader().Read(json, from));
}
std::string WithContent(std::string_view content) {
  return fmt::format(R"({{"id":"x","content":{}}})", content);
}

TEST(NodeReader, MapsFieldsNamedInAnyCase) {
  const auto object = Read(
      R"({"NODETYPE":"A/B","Name":"n","description":"d","category":"c","icon":"i","Order":-3,"Content":{"a": 1}})");
  EXPECT_TRUE(SaysTheSame(object.node, {{}, P("A/B"), "n", "d", "c", "i", -3, R"({"a":1})"}));
  EXPECT_TRUE(object.has_node_type);
}

TEST(NodeReader, StraySpacesAreNoPartOfAType) {
  EXPECT_EQ(Read(R"({"nodeType":" A/B "})").node.type, P("A/B"));
}

TEST(NodeReader, NullIsAbsent) {
  const auto object = Read(R"({"nodeType":null,"name":null,"order":null,"content":null})");
  EXPECT_TRUE(SaysTheSame(object.node, {}));
  EXPECT_TRUE(object.declares_node);
}

TEST(NodeReader, OnlyThreeFieldsDeclareANode) {
  for (const auto* json : {R"({"nodeType":""})", R"({"ID":1})", R"({"$type":"MeshNode"})"})
    EXPECT_TRUE(Read(json).declares_node) << json;
  EXPECT_FALSE(Read(R"({"name":"tool","content":{"id":1}})").declares_node);
  EXPECT_FALSE(Must(NodeReader().Read("[1]", From::kFile)));
}

TEST(NodeReader, AnObjectThatIsNoNodeIsCheckedOnlyInARequest) {
  EXPECT_EQ(Fault(R"({"name":{}})"), "ok");
  EXPECT_THAT(Fault(R"({"name":{}})", From::kRequest), HasSubstr("name: expected text"));
}

TEST(NodeReader, OnlyARequestCanClaim) {
  constexpr auto kJson = R"({"id":"x","syncBehavior":"ExcludeThisOnly"})";
  EXPECT_EQ(Read(kJson).sync_behavior, std::nullopt);
  EXPECT_EQ(Read(kJson, From::kRequest).sync_behavior, "ExcludeThisOnly");
}

TEST(NodeReader, NamesUnknownFieldsButNotTheEnvelope) {
  EXPECT_THAT(Read(R"({"id":1,"path":2,"IsPersistent":true,"lastModified":3,"colour":4,"requires":[]})")
                  .unknown_fields,
              ElementsAre("colour"));
}

TEST(NodeReader, ContentKeepsItsOrderAndDigitsWithOrWithoutComments) {
  constexpr auto kContent =
      R"({"z":18446744073709551615,"a":[-9223372036854775808,1.10,0.12345678901234567890],"u":"//x /* y"})";
  EXPECT_EQ(Read(WithContent(kContent)).node.content, kContent);
  EXPECT_EQ(Read("\ufeff// \"a\r\n/* } */" + WithContent(kContent) + "// }").node.content, kContent);
}

TEST(NodeReader, AnIntegerPast64BitsKeepsItsDigitsAsADecimal) {
  EXPECT_EQ(Read(WithContent("[18446744073709551616,-9223372036854775809,true]")).node.content,
            "[18446744073709551616.0,-9223372036854775809.0,true]");
}

TEST(NodeReader, AWrongFieldIsNamedWithItsLine) {
  EXPECT_EQ(Fault("/*\n*/{\"id\":1,\n\"name\": 7}"), "InvalidField: line 3: name: expected text, not 7");
  EXPECT_THAT(Fault(R"({"nodeType":"/A"})"), HasSubstr("nodeType: the path \"/A\" has an empty segment"));
  EXPECT_THAT(Fault(R"({"id":1,"name":"a","Name":"b"})"), HasSubstr("Name: is given twice"));
}

TEST(NodeReader, OrderIsAWholeNumber) {
  EXPECT_EQ(Read(R"({"id":1,"order":9223372036854775807})").node.order, INT64_MAX);
  EXPECT_EQ(Read(R"({"id":1,"order":2.0})").node.order, 2);
  for (const auto* order : {"1.5", "\"1\"", "9223372036854775808", "1e30"}) {
    EXPECT_THAT(Fault(fmt::format(R"({{"id":1,"order":{}}})", order)), HasSubstr("expected a whole number"))
        << order;
  }
}

TEST(NodeReader, RefusesNulAndBrokenUnicodeHoweverWritten) {
  EXPECT_THAT(Fault(R"({"id":1,"name":"a\u0000"})"), StartsWith("Encoding: line 1: a NUL"));
  EXPECT_THAT(Fault(WithContent(R"(["\\\u0000"])")), HasSubstr("NUL"));
  EXPECT_EQ(Fault(WithContent(R"(["\\u0000"])")), "ok");
  EXPECT_THAT(Fault(WithContent("1") + '\0'), HasSubstr("NUL"));
  EXPECT_THAT(Fault(WithContent("\"\xe9\"")), HasSubstr("not UTF-8"));
  for (const auto* half : {R"("\ud800")", R"("\udc00")", R"("\ud800\u0041")"})
    EXPECT_THAT(Fault(WithContent(half)), HasSubstr("surrogate")) << half;
}

TEST(NodeReader, BadSyntaxInsideContentIsFound) {
  for (const auto* content : {"[1,]", "tru", "01", "[1 2]", "\"\\x\"", "1e999"}) {
    EXPECT_THAT(Fault("\n" + WithContent(content)), StartsWith("Syntax: line 2:")) << content;
  }
}

TEST(NodeReader, NestsExactly128Levels) {
  for (const auto* innermost : {"", "1"}) {
    EXPECT_EQ(Fault(WithContent(Nested(127, innermost))), "ok");
    EXPECT_THAT(Fault(WithContent(Nested(128, innermost))), StartsWith("LimitExceeded"));
  }
}

TEST(NodeReader, FindsAnyContentAmongAnyNeighboursWithOneReader) {
  NodeReader reader;
  EXPECT_TRUE(rc::check([&] {
    const Json content = Json::array({PickJson()});
    Json object{{"$type", PickJson()}, {"author", PickJson()}, {"content", content}};
    if (*rc::gen::arbitrary<bool>()) object["name"] = *AwkwardText();
    const std::string json =
        *rc::gen::element<std::string>("", "/* \" */") + DumpJson(object, *rc::gen::element(-1, 2));
    const Node node = Must(reader.Read(json, From::kFile)).value().node;
    RC_ASSERT(node.content == DumpJson(content));
    RC_ASSERT(node.name == object.value("name", ""));
  }));
}

}  // namespace weft::mesh::node_reader_test
