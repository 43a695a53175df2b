#include "mesh/draft.h"

#include "tests/support/expect.h"
#include "tests/support/generators.h"

namespace weft::mesh::draft_test {
namespace {

using namespace test;

Draft Patched(std::string content, std::string_view patch, SyncBehavior claim = SyncBehavior::kInclude) {
  const StoredNode stored{.node = {.path = P("Shop/Hat"), .name = "Hat", .content = std::move(content)},
                          .claim = claim};
  return Must(Must(ReadMergePatch(patch))(stored));
}

TEST(MergePatch, AgreesWithAnotherImplementationOfTheRfc) {
  EXPECT_TRUE(rc::check([] {
    Json node{{"content", PickJson()}};
    const Json patch{{"content", PickJson()}};
    const Draft draft = Patched(DumpJson(node["content"]), DumpJson(patch, 2));
    node.merge_patch(patch);
    RC_ASSERT(SameJson(draft.node.content.empty() ? "null" : draft.node.content, DumpJson(node["content"])));
  }));
}

TEST(MergePatch, KeepsTheOrderAndTheDigitsOfWhatItDoesNotName) {
  const Draft draft = Patched(R"({"z":1.10,"size":{"b":1,"a":9007199254740993},"old":true})",
                              R"({"content": {"size": {"b": null, "c": 2.50}, "old": null, "Z": []}})");
  EXPECT_EQ(draft.node.content, R"({"z":1.10,"size":{"a":9007199254740993,"c":2.50},"Z":[]})");
  EXPECT_EQ(draft.node.name, "Hat");
}

TEST(MergePatch, NamesFieldsInAnyCaseAndMayHaveCommentsAndABom) {
  EXPECT_EQ(Patched("", "\xef\xbb\xbf// New name.\r\n{\"NAME\": \"Cap\"}\r\n").node.name, "Cap");
  EXPECT_EQ(Patched("", R"({"Name": null})").node.name, "");
}

TEST(MergePatch, KeepsAClaimUnlessItIsSetToNull) {
  constexpr auto kClaim = SyncBehavior::kExcludeThisOnly;
  EXPECT_EQ(Patched("", "{}", kClaim).claim, kClaim);
  EXPECT_EQ(Patched("", R"({"syncBehavior": null})", kClaim).claim, SyncBehavior::kInclude);
}

TEST(MergePatch, TakesTheDeepestContentThatANodeCanHave) {
  const std::string content = Repeated(R"({"a":)", kMaxNesting - 1) + "1" + std::string(kMaxNesting - 1, '}');
  EXPECT_EQ(Patched(content, R"({"content":)" + content + "}").node.content, content);
}

TEST(MergePatch, CannotGrowANodePastTheLimitOfAFile) {
  const std::string half = '"' + std::string(9 << 20, 'x') + '"';
  const StoredNode stored{.node = {.path = P("A"), .content = R"({"a":)" + half + "}"}};
  EXPECT_EQ(Must(ReadMergePatch(R"({"content":{"b":)" + half + "}}"))(stored).error().reason, kNodeTooLarge);
}

}  // namespace
}  // namespace weft::mesh::draft_test
