#include "base/fields.h"

#include "tests/support/expect.h"

namespace weft::fields_test {

using namespace test;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

enum class Colour { kRed, kGreen };
constexpr auto NamesOf(Colour) { return std::array{"Red", "Green"}; }

// The verdict after `read` has had the document.
std::string Verdict(std::string_view yaml, const std::function<void(Fields&)>& read) {
  const auto documents = Must(ParseYaml(yaml, Lines::kKeep));
  Fields fields(documents.at(0), "a.yaml");
  read(fields);
  return Failure(fields.Finish());
}

TEST(Fields, ReadsEachKind) {
  EXPECT_EQ(Verdict("{on: true, n: 3, every: 1m, at: 2027-01-01T00:00:00Z, colour: green, items: [{id: x}]}",
                    [](Fields& fields) {
                      EXPECT_EQ(fields.Flag("on"), true);
                      EXPECT_EQ(fields.Integer("n", 0, 3), 3);
                      EXPECT_EQ(fields.Span("every"), 1min);
                      EXPECT_EQ(fields.Time("at"), std::chrono::sys_days(2027y / 1 / 1));
                      EXPECT_EQ(fields.Choice<Colour>("colour"), Colour::kGreen);
                      EXPECT_EQ(fields.Objects("items").at(0).RequiredText("id"), "x");
                      fields.RejectUnknown();
                    }),
            "ok");
}

TEST(Fields, TextKeepsTheSpellingOfNumbersAndBooleans) {
  EXPECT_EQ(Verdict("{tag: 1.10, list: [007], env: {a/b: True}}",
                    [](Fields& fields) {
                      EXPECT_EQ(fields.Text("tag"), "1.10");
                      EXPECT_THAT(fields.Texts("list"), ElementsAre("007"));
                      EXPECT_THAT(fields.TextMap("env"), ElementsAre(Pair("a/b", "True")));
                    }),
            "ok");
}

TEST(Fields, NullIsAbsent) {
  EXPECT_EQ(Verdict("a:", [](Fields& fields) { EXPECT_EQ(fields.Text("a"), std::nullopt); }), "ok");
  EXPECT_EQ(Verdict("a:", [](Fields& fields) { fields.RequiredText("a"); }),
            "InvalidField: a.yaml: line 1: a: is required");
}

TEST(Fields, TheFirstFaultNamesFileLineAndField) {
  EXPECT_EQ(Verdict("a: []\nspec:\n  suspend: no",
                    [](Fields& fields) {
                      fields.Object("spec")->Flag("suspend");
                      fields.Text("a");
                    }),
            R"(InvalidField: a.yaml: line 3: spec.suspend: expected true or false, not "no")");
}

TEST(Fields, AMissingFieldIsReportedAtItsMapping) {
  EXPECT_THAT(
      Verdict("a: 1\nspec:\n  b: 1", [](Fields& fields) { fields.Object("spec")->RequiredText("url"); }),
      HasSubstr("line 2: spec.url"));
}

TEST(Fields, IntegersStayInTheirRange) {
  for (const auto* yaml : {"n: 4", "n: -2", "n: 1.5", "n: '1'", "n: 18446744073709551615"}) {
    EXPECT_THAT(Verdict(yaml, [](Fields& fields) { fields.Integer("n", -1, 3); }), HasSubstr("from -1 to 3"))
        << yaml;
  }
}

TEST(Fields, AnUnknownFieldIsNamedWithItsLikelySpelling) {
  const auto read = [](Fields& fields) {
    fields.Flag("dryRun");
    fields.RejectUnknown();
  };
  EXPECT_THAT(Verdict("dryrun: true", read), HasSubstr("dryrun: unknown field; it is spelt dryRun"));
  EXPECT_THAT(Verdict("a/b~c: true", read), HasSubstr("a/b~c: unknown field; the fields are dryRun"));
}

TEST(Fields, ADocumentHasToBeAMapping) {
  EXPECT_THAT(Verdict("[1]", [](Fields& fields) { fields.Text("a"); }), HasSubstr("expected a mapping"));
}

}  // namespace weft::fields_test
