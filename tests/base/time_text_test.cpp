#include "base/time_text.h"

#include <rapidcheck.h>

#include "tests/support/expect.h"

namespace weft::time_text_test {

using namespace test;
using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(Duration, ReadsGoSyntax) {
  EXPECT_EQ(Must(ParseDuration("1h30m")), 90min);
  EXPECT_EQ(Must(ParseDuration(" 1.5h ")), 90min);
  EXPECT_EQ(Must(ParseDuration(".25s")), 250ms);
  EXPECT_EQ(Must(ParseDuration("1ms2us3ns")), 1'002'003ns);
}

TEST(Duration, RefusesWhatHasNoUnitOrAnotherSyntax) {
  for (const auto* text :
       {"", "30", "s", "-1s", "1d", "1M", "1 m", "1,5h", "1.2.3s", "1e3s", "1min", "1m30", "infs"}) {
    EXPECT_THAT(Failure(ParseDuration(text)), HasSubstr("is not a duration")) << text;
  }
}

TEST(Duration, IsAtMostTenYears) {
  EXPECT_EQ(Must(ParseDuration("87600h")), 87600h);
  EXPECT_THAT(Failure(ParseDuration("87600h1ns")), HasSubstr("ten years"));
  EXPECT_THAT(Failure(ParseDuration("99999999999999999999999h")), HasSubstr("ten years"));
}

TEST(Duration, ReadsBackWhatItFormats) {
  EXPECT_EQ(FormatDuration(90min), "1h30m");
  EXPECT_EQ(FormatDuration(0s), "0s");
  EXPECT_TRUE(rc::check([] {
    const Duration span(*rc::gen::inRange<std::int64_t>(0, Duration(87600h).count()));
    RC_ASSERT(Must(ParseDuration(FormatDuration(span))).count() == span.count());
  }));
}

TEST(Time, EveryZoneNamesTheSameInstant) {
  for (const auto* text : {"2027-01-31T18:00:00Z", "2027-01-31t18:00:00z", "2027-01-31 19:30:00+01:30",
                           "2027-01-31T10:00:00.000-08:00"}) {
    EXPECT_EQ(FormatTime(Must(ParseTime(text))), "2027-01-31T18:00:00Z") << text;
  }
}

TEST(Time, KeepsMicroseconds) {
  EXPECT_EQ(FormatMicroTime(Must(ParseTime("2027-01-31T18:00:00.5Z"))), "2027-01-31T18:00:00.500000Z");
  EXPECT_EQ(FormatMicroTime(Must(ParseTime("1969-12-31T23:59:59.123456789Z"))),
            "1969-12-31T23:59:59.123456Z");
}

TEST(Time, AFarDateDoesNotWrap) {
  EXPECT_EQ(FormatTime(Must(ParseTime("9999-12-31T23:59:59Z"))), "9999-12-31T23:59:59Z");
}

TEST(Time, RefusesWhatNamesNoInstant) {
  for (const auto* text :
       {"", "2027-01-31", "2027-01-31T18:00:00", "2027-02-30T00:00:00Z", "2027-01-31T24:00:00Z",
        "31/01/2027 18:00", "2027-01-31T18:00:00.Z", "2027-01-31T18:00:00+0100", "2027-01-31T18:00:00+99:00",
        "2027-01-31T18:00:00Zx", "9999-12-31T23:00:00-02:00"}) {
    EXPECT_THAT(Failure(ParseTime(text)), HasSubstr("is not a time")) << text;
  }
}

}  // namespace weft::time_text_test
