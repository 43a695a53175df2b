#include "base/yaml.h"

#include <fmt/format.h>

#include "base/yaml_tree.h"
#include "tests/support/expect.h"
#include "tests/support/generators.h"

namespace weft::yaml_test {

using namespace test;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::StartsWith;

std::string AsJson(std::string_view yaml) {
  const auto tree = Must(YamlTree::Parse(yaml));
  std::string json;
  AppendJson(json, *tree.documents()[0]);
  return json;
}

std::string Fault(std::string_view yaml) { return Failure(ParseYaml(yaml)); }

TEST(Yaml, BareScalarsFollowTheCoreSchema) {
  EXPECT_EQ(AsJson("[~, null, NULL, True, FALSE, NO, yes, on, nULL]"),
            R"([null,null,null,true,false,"NO","yes","on","nULL"])");
  EXPECT_EQ(AsJson("[007, +1, -0, 0x1F, 0o17, 1.10, .5, -5., 1e3, 1.E-2]"),
            "[7,1,-0,31,15,1.10,0.5,-5.0,1e3,1.0E-2]");
  EXPECT_EQ(AsJson("[1_000, 1.2.3, 2027-01-02, 12:30, 0x, 0o8, +-1, ., 1e, inf]"),
            R"(["1_000","1.2.3","2027-01-02","12:30","0x","0o8","+-1",".","1e","inf"])");
}

TEST(Yaml, QuotedAndTaggedScalarsAreWhatTheySay) {
  EXPECT_EQ(AsJson(R"(["004", 'true', "", !!str 1, !!str null, ! 2, !!int "3"])"),
            R"(["004","true","","1","null","2",3])");
}

TEST(Yaml, WhatJsonCannotHoldStaysText) {
  EXPECT_EQ(AsJson("[.inf, .nan, 1234e567, 0x10000000000000000]"),
            R"([".inf",".nan","1234e567","0x10000000000000000"])");
}

TEST(Yaml, SixtyFourBitIntegersAreExact) {
  const auto documents = Must(ParseYaml("[18446744073709551615, -9223372036854775808]"));
  EXPECT_EQ(DumpJson(*documents[0].value), "[18446744073709551615,-9223372036854775808]");
}

TEST(Yaml, KeysAreTextAsSpelt) {
  EXPECT_EQ(AsJson("1.10: a\nnull: b\n'<<': c"), R"({"1.10":"a","null":"b","<<":"c"})");
}

TEST(Yaml, AnAliasGivesTheLatestAnchorOfItsName) {
  EXPECT_EQ(AsJson("[&a x, *a, &a [1], *a, {&k key: 1}, {*k : 2}]"),
            R"(["x","x",[1],[1],{"key":1},{"key":2}])");
}

TEST(Yaml, OwnKeysWinOverMergedOnesAndEarlierMergesOverLater) {
  EXPECT_EQ(AsJson("[&a {x: 1, y: 1}, &b {y: 2, z: 2}, {<<: [*a, *b], x: 3}, {w: 0, <<: *b}]"),
            R"([{"x":1,"y":1},{"y":2,"z":2},{"x":3,"y":1,"z":2},{"w":0,"y":2,"z":2}])");
}

TEST(Yaml, EmptyDocumentsAreSkipped) {
  EXPECT_EQ(Must(ParseYaml("---\n# nothing\n---\na: 1\n---\n---\nb: 2\n...\n")).size(), 2);
  EXPECT_TRUE(Must(ParseYaml({})).empty());
}

TEST(Yaml, ABomAndCrlfChangeNothing) {
  EXPECT_EQ(AsJson("\ufeffa: |\r\n  x\r\n  y\r\nb: 1\r\n"), R"({"a":"x\ny\n","b":1})");
}

TEST(Yaml, SpellingsAndLinesAreKeptByPlace) {
  const auto documents = Must(ParseYaml("x: y\n---\na/b:\n  - &v 1.10\n  - True\nc: *v\n", Lines::kKeep));
  EXPECT_THAT(documents[1].spellings,
              ElementsAre(Pair("/a~1b/0", "1.10"), Pair("/a~1b/1", "True"), Pair("/c", "1.10")));
  EXPECT_THAT(documents[1].lines, ElementsAre(Pair("", 3), Pair("/a~1b", 3), Pair("/a~1b/0", 4),
                                              Pair("/a~1b/1", 5), Pair("/c", 6)));
  EXPECT_TRUE(Must(ParseYaml("a: 1"))[0].lines.empty());
}

TEST(Yaml, ARepeatedKeyIsAnErrorInMappingsOfAnySize) {
  EXPECT_EQ(Fault("a: 1\nb: 2\n'a': 3"), R"(RepeatedKey: line 3: the key "a" is repeated)");
  std::string many;
  for (int i = 0; i < 100; ++i) many += fmt::format("k{}: 1\n", i);
  EXPECT_EQ(Fault(many), "ok");
  EXPECT_THAT(Fault(many + "k7: 2"), StartsWith("RepeatedKey: line 101:"));
}

TEST(Yaml, FaultsNameTheirLineAndCause) {
  EXPECT_THAT(Fault("a: 1\nb: \"open\nc: 2\n"),
              AllOf(StartsWith("Syntax: line"), HasSubstr("starts on line 2")));
  EXPECT_THAT(Fault("a:\n\tb: 1"), AllOf(StartsWith("Syntax: line 2:"), HasSubstr("not tabs")));
  EXPECT_THAT(Fault("a:\u00a01\nb: 2"), HasSubstr("no-break space"));
  EXPECT_THAT(Fault("a: 1\nb: \x01"), StartsWith("Syntax: line 2: control characters"));
  EXPECT_THAT(Fault("a: 1\nb: caf\xe9"), StartsWith("Encoding: line 2:"));
  EXPECT_THAT(Fault("a: 1\nb: !include x"), StartsWith("Syntax: line 2: this tag"));
  EXPECT_THAT(Fault("a: !!int x"), HasSubstr("this tag"));
  EXPECT_THAT(Fault("a: {{ value }}"), HasSubstr("a key is a list or a mapping"));
  EXPECT_THAT(Fault("<<: 1"), HasSubstr("<< takes a mapping"));
  EXPECT_THAT(Fault(","), StartsWith("Syntax: line 1:"));
}

TEST(Yaml, AFaultNeverRepeatsAValue) {
  for (const char first : std::string_view("*!%@`|>[{'\"")) {
    EXPECT_THAT(Fault(fmt::format("password: {}hunter2", first)),
                AllOf(StartsWith("Syntax"), testing::Not(HasSubstr("hunter"))));
  }
}

TEST(Yaml, AnAliasCannotReachItselfOrAnotherDocument) {
  EXPECT_THAT(Fault("&a [*a]"), HasSubstr("no anchor"));
  EXPECT_THAT(Fault("[&a 1, &a [*a]]"), HasSubstr("no anchor"));
  EXPECT_THAT(Fault("&a x\n---\n*a"), HasSubstr("no anchor"));
}

TEST(Yaml, NestingIsLimitedThroughAliasesToo) {
  EXPECT_EQ(Fault(Nested(128, "1")), "ok");
  EXPECT_THAT(Fault(Nested(129)), HasSubstr("deeper than 128"));
  EXPECT_THAT(Fault(std::string(1'000'000, '[')), HasSubstr("deeper than 128"));
  EXPECT_THAT(Fault(Repeated("- ", 100'000)), HasSubstr("deeper than 128"));
  EXPECT_EQ(Fault(fmt::format("[&a {}, {}]", Nested(100), Nested(27, "*a"))), "ok");
  EXPECT_THAT(Fault(fmt::format("[&a {}, {}]", Nested(100), Nested(28, "*a"))), HasSubstr("deeper than 128"));
}

TEST(Yaml, ValuesAreCountedWithAliasesExpanded) {
  const std::string million =
      fmt::format("[&a [{}], {}{}", Repeated("1,", 999), Repeated("*a,", 998), Repeated("1,", 999));
  EXPECT_EQ(Failure(YamlTree::Parse(million + "]")), "ok");
  EXPECT_THAT(Failure(YamlTree::Parse(million + "1]")),
              StartsWith("LimitExceeded: line 1: more than 1,000,000 values"));
}

TEST(Yaml, LongTextsAndLongKeysCannotBeMultiplied) {
  const std::string text(100'000, 'x');
  EXPECT_THAT(Fault(fmt::format("[&a {}, {}]", text, Repeated("*a,", 1000))), HasSubstr("32 MiB of text"));
  EXPECT_THAT(Fault(fmt::format("? {}\n: [{}]", text, Repeated("1,", 1000))),
              HasSubstr("32 MiB of field names"));
}

TEST(Yaml, DumpsInBlockStyleAndQuotesWhatOlderReadersWouldMisread) {
  EXPECT_EQ(
      DumpYaml(Must(ParseJson(R"({"a":["NO","1.10","2027-01-02",2,"café"],"b":{"c":"x\ny\n"},"d":{}})"))),
      "a:\n- \"NO\"\n- \"1.10\"\n- \"2027-01-02\"\n- 2\n- café\nb:\n  c: |\n    x\n    y\nd: {}\n");
}

TEST(Yaml, ADumpReadsBackAsTheSameValue) {
  EXPECT_TRUE(rc::check([] {
    for (int i = 0; i < 10; ++i) {
      const Json value{{"value", PickJson()}};
      const std::string yaml = DumpYaml(value);
      RC_LOG() << yaml;
      RC_ASSERT(DumpJson(*Must(ParseYaml(yaml)).at(0).value) == DumpJson(value));
    }
  }));
}

}  // namespace weft::yaml_test
