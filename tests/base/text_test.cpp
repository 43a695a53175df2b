#include "base/text.h"

#include "base/encoding.h"
#include "tests/support/expect.h"
#include "tests/support/generators.h"

namespace weft::text_test {

using namespace test;
using namespace std::string_view_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Text, OnlyAsciiLettersHaveCase) {
  EXPECT_EQ(FoldCase("AZ[@É"), "az[@É");
  EXPECT_FALSE(EqualsIgnoringCase("[", "{"));
  EXPECT_TRUE(StartsWithIgnoringCase("Shop/Hat", "sHOP/"));
  EXPECT_FALSE(StartsWithIgnoringCase("Shop", "Shop/"));
}

TEST(Text, ComparesAndHashesAsTheLowerCasedBytes) {
  EXPECT_TRUE(rc::check([](const std::string& shared, const std::string& a, const std::string& b) {
    const std::string left = shared + a;
    const std::string right = shared + b;
    RC_ASSERT(CompareIgnoringCase(left, right) == (FoldCase(left) <=> FoldCase(right)));
    RC_ASSERT(HashIgnoringCase(left) == HashIgnoringCase(FoldCase(left)));
  }));
}

TEST(Text, SplitKeepsEmptyPartsAndJoinUndoesIt) {
  EXPECT_THAT(Split("/a//b", '/'), ElementsAre("", "a", "", "b"));
  EXPECT_EQ(Join({"", "a", "", "b"}, "/"), "/a//b");
}

TEST(Text, TrimAndTakeStopAtTheEnd) {
  EXPECT_EQ(Trim(" \ta b\r\n"), "a b");
  EXPECT_EQ(Trim(" \n"), "");
  std::string_view rest = "12a\nb";
  EXPECT_EQ(TakeWhile(rest, "0123"), "12");
  EXPECT_EQ(TakeLine(rest), "a");
  EXPECT_EQ(TakeLine(rest), "b");
  EXPECT_EQ(TakeLine(rest), "");
}

TEST(Text, PrintableEscapesControlsAndStrayBytes) {
  EXPECT_EQ(Printable("é\n\x1b[0m"), "é\\x0a\\x1b[0m");
  EXPECT_EQ(Printable("caf\xe9"), "caf\\xe9");
  EXPECT_EQ(Printable("a\u009bb\u00a0"), "a\\xc2\\x9bb\u00a0");
}

TEST(Text, AnyBytesAreQuotedAsOneLineOfUtf8) {
  EXPECT_TRUE(rc::check([](const std::string& bytes) {
    const std::string quoted = Quoted(bytes);
    RC_ASSERT(IsUtf8(quoted) && !quoted.contains('\n') && !quoted.contains('\0'));
  }));
}

TEST(Text, ShortenedCutsBetweenCharacters) {
  EXPECT_EQ(Shortened("aéb", 2), "a…");
  EXPECT_EQ(Shortened("aéb", 4), "aéb");
}

TEST(Text, CountedIsSingularOnlyForOne) {
  EXPECT_EQ(Counted(0, "node"), "0 nodes");
  EXPECT_EQ(Counted(1, "node"), "1 node");
}

TEST(Encoding, DropsTheBomAndNamesWhatIsNotUtf8) {
  EXPECT_EQ(Must(Utf8Text("\ufeffé")), "é");
  EXPECT_THAT(Failure(Utf8Text("a\nb\nc\xe9\nd")), StartsWith("Encoding: line 3: the text is not UTF-8"));
  EXPECT_THAT(Failure(Utf8Text("a\nb\0"sv)), StartsWith("Encoding: line 2: a NUL"));
  EXPECT_THAT(Failure(Utf8Text("\xff\xfe{\0"sv)), HasSubstr("UTF-16"));
}

}  // namespace weft::text_test
