#include "base/json.h"

#include "tests/support/expect.h"
#include "tests/support/generators.h"

namespace weft::json_test {

using namespace test;
using namespace std::string_view_literals;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Json, AllowsCommentsAndABom) {
  EXPECT_EQ(DumpJson(Must(ParseJson("\ufeff// a\n[1, /* b */ 2]"))), "[1,2]");
}

TEST(Json, AFaultNamesItsLine) {
  EXPECT_THAT(Failure(ParseJson("{\n\"a\": 1,\n}")), StartsWith("Syntax: line 3: unexpected '}'"));
  EXPECT_THAT(Failure(ParseJson("")), StartsWith("Syntax: line 1: unexpected end of input"));
  EXPECT_THAT(Failure(ParseJson("[1e999]")), HasSubstr("overflow"));
}

TEST(Json, ANulDoesNotEndTheText) { EXPECT_THAT(Failure(ParseJson("{}\0{"sv)), HasSubstr("NUL")); }

TEST(Json, NestingIsLimited) {
  EXPECT_EQ(Failure(ParseJson(Nested(128))), "ok");
  EXPECT_THAT(Failure(ParseJson(Nested(129))), StartsWith("LimitExceeded"));
}

TEST(Json, StringsAreEscapedAsTheLibraryDoes) {
  EXPECT_TRUE(rc::check([](const std::string& bytes) {
    for (const std::string& text : {bytes, *AwkwardText()})
      RC_ASSERT(JsonString(text) == DumpJson(Json(text)));
  }));
}

TEST(Json, SamenessIgnoresOrderAndSpelling) {
  EXPECT_TRUE(SameJson(R"({"a":"\u00e9","b":1.50})", R"({"b":1.5,"a":"é"})"));
  EXPECT_TRUE(SameJson("[1]", "[1.0]"));
  EXPECT_TRUE(SameJson("", ""));
  EXPECT_FALSE(SameJson("", "{}"));
  EXPECT_FALSE(SameJson("[1,2]", "[2,1]"));
  EXPECT_FALSE(SameJson(R"({"a":1})", R"({"b":1})"));
}

TEST(Json, IntegersThatDifferAreNeverTheSame) {
  EXPECT_FALSE(SameJson("[9007199254740993]", "[9007199254740992]"));
  EXPECT_FALSE(SameJson("[9007199254740993]", "[9007199254740992.0]"));
  EXPECT_FALSE(SameJson("[-1]", "[18446744073709551615]"));
}

}  // namespace weft::json_test
