#include "base/base64.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace weft::test::base64_test {
namespace {

TEST(Base64, AnyBytesComeBack) {
  EXPECT_EQ(EncodeBase64("fo"), "Zm8=");
  EXPECT_TRUE(rc::check([](const std::vector<char>& chars) {
    const std::string bytes(chars.begin(), chars.end());
    RC_ASSERT(DecodeBase64(EncodeBase64(bytes)) == bytes);
  }));
}

TEST(Base64, SkipsWhiteSpaceAndNothingElse) {
  EXPECT_EQ(DecodeBase64(" Zm9v\r\nYg==\n"), "foob");
  for (const char* text : {"Zm8", "Zm!v", "Z===", "Zm=v", "Zg==Zg==", "Zm9v----"}) {
    EXPECT_EQ(DecodeBase64(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace weft::test::base64_test
