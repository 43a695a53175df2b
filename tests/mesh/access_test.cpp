#include "mesh/access.h"

#include <rapidcheck.h>

#include "tests/support/expect.h"
#include "tests/support/test_mesh.h"

namespace weft::mesh::access_test {
namespace {

using namespace test;
using Call = FaultyStore::Call;

const Viewer kMember{.name = "member", .groups = {"staff"}};

// The letters of read, create, update, delete and administer.
std::string RightsIn(const std::vector<Node>& nodes, const Viewer& viewer, std::string_view path) {
  AccessRules rules;
  for (const Node& node : nodes) rules.Add(node);
  const auto [read, create, update, remove, administer] = rules.RightsOf(viewer, P(path));
  return std::string(read, 'r')
      .append(create, 'c')
      .append(update, 'u')
      .append(remove, 'd')
      .append(administer, 'a');
}

TEST(AccessRights, FollowTheRulesFromTheRootDown) {
  const Node editor = GrantNode("A", "member", "Editor");
  const Node admin = GrantNode("A", "member", "Admin");
  const Node breaks = PolicyNode("A/B", R"({"breaksInheritance":true})");
  const Node open = PolicyNode("A", R"({"publicRead":true})");
  const struct {
    const char* behaviour;
    std::vector<Node> rules;
    const char* rights;
  } cases[] = {
      {"the default is deny", {}, ""},
      {"a viewer reads", {GrantNode("A", "member", "Viewer")}, "r"},
      {"a commenter reads", {GrantNode("A", "member", "Commenter")}, "r"},
      {"an editor creates and updates", {editor}, "rcu"},
      {"an admin does all", {admin}, "rcuda"},
      {"an unknown role gives nothing", {GrantNode("A", "member", "Reader")}, ""},
      {"a grant covers its own scope", {GrantNode("a/b/c", "member", "Viewer")}, "r"},
      {"nor anything above", {GrantNode("A/B/C/D", "member", "Admin")}, ""},
      {"nor a path that only starts alike",
       {GrantNode("A/B/Cc", "member", "Admin"), GrantNode("A/Bb", "member", "Admin")},
       ""},
      {"names differ by case", {GrantNode("A", "Member", "Admin")}, ""},
      {"a group counts", {GrantNode("A", "group:staff", "Editor")}, "rcu"},
      {"a user named as the group does not", {GrantNode("A", "staff", "Editor")}, ""},
      {"roles add up", {GrantNode("A", "Public", "Viewer"), GrantNode("A/B", "member", "Editor")}, "rcu"},
      {"a denial takes its role", {editor, GrantNode("A/B", "member", "-Editor")}, ""},
      {"and leaves the others",
       {editor, GrantNode("A", "Public", "Viewer"), GrantNode("A/B", "member", "-Editor")},
       "r"},
      {"whoever it was granted to",
       {GrantNode("A", "Public", "Viewer"), GrantNode("A/B", "group:staff", "-Viewer")},
       ""},
      {"a grant below does not undo it",
       {GrantNode("A", "member", "-Editor"), GrantNode("A/B", "member", "Editor")},
       ""},
      {"nor does breaksInheritance",
       {GrantNode("A", "member", "-Editor"), breaks, GrantNode("A/B", "member", "Editor")},
       ""},
      {"a policy removes create", {admin, PolicyNode("A/B", R"({"create":false})")}, "ruda"},
      {"a policy removes update", {admin, PolicyNode("A/B", R"({"update":false})")}, "rcda"},
      {"a policy removes delete", {admin, PolicyNode("A/B", R"({"delete":false})")}, "rcua"},
      {"without read nothing is left", {admin, PolicyNode("A/B", R"({"read":false})")}, ""},
      {"true gives nothing back",
       {admin, PolicyNode("A", R"({"read":false})"), PolicyNode("A/B", R"({"read":true,"publicRead":true})")},
       ""},
      {"breaksInheritance drops grants from above", {admin, breaks}, ""},
      {"and keeps its own", {admin, breaks, GrantNode("A/B", "member", "Viewer")}, "r"},
      {"publicRead lets everyone read", {open}, "r"},
      {"until inheritance is broken", {open, breaks}, ""},
      {"or Viewer is denied", {open, GrantNode("A/B", "member", "-Viewer")}, ""},
      {"a rule that cannot be read closes its scope", {admin, PolicyNode("A/B", R"({"read":"no"})")}, ""},
      {"a grant outside _Access is only a node",
       {MakeNode("A/Access/member", kGrantType, admin.content)},
       ""},
  };
  for (const auto& [behaviour, rules, rights] : cases)
    EXPECT_EQ(RightsIn(rules, kMember, "A/B/C"), rights) << behaviour;
}

TEST(AccessRights, PublicIsEveryoneSignedInAndAnonymousIsEveryone) {
  EXPECT_EQ(RightsIn({GrantNode("A", "Public", "Viewer")}, kMember, "A"), "r");
  EXPECT_EQ(RightsIn({GrantNode("A", "Public", "Viewer")}, Viewer::Anonymous(), "A"), "");
  EXPECT_EQ(RightsIn({GrantNode("A", "Anonymous", "Viewer")}, kMember, "A"), "r");
  EXPECT_EQ(RightsIn({GrantNode("A", "Anonymous", "Viewer")}, Viewer::Anonymous(), "A"), "r");
}

TEST(AccessRights, AUserNamedLikeAGroupIsNoMemberOfIt) {
  EXPECT_EQ(RightsIn({GrantNode("A", "group:staff", "Admin")}, {.name = "group:staff"}, "A"), "");
}

TEST(AccessRights, NoRuleShutsOutAnAdminOrTheOwnerOfAHome) {
  const Node closed = PolicyNode("~member", R"({"read":false})");
  EXPECT_EQ(RightsIn({closed}, kMember, "~member/Notes"), "rcuda");
  EXPECT_EQ(RightsIn({closed}, Viewer::System(), "~member/Notes"), "rcuda");
  EXPECT_EQ(RightsIn({}, {.name = "Member"}, "~Member/Notes"), "");
  EXPECT_EQ(RightsIn({}, Viewer::Anonymous(), "~"), "");
}

TEST(Homes, PlainNamesStayReadable) {
  EXPECT_EQ(HomeOf({.name = "system:serviceaccount:shop:web-1"}).str(), "~system:serviceaccount:shop:web-1");
  EXPECT_EQ(HomeOf({.name = "Editor/a_b"}).str(), "~_45ditor_2fa_5fb");
}

TEST(Homes, AreRootsThatNoTwoUsersShare) {
  EXPECT_TRUE(rc::check([] {
    const auto name = rc::gen::nonEmpty(rc::gen::resize(
        4, rc::gen::container<std::string>(rc::gen::elementOf(std::string("aA_461/\n\xff")))));
    const std::string stem(*rc::gen::element(0, 195, 2000), 'x');
    const Viewer a{.name = stem + *name};
    const Viewer b{.name = stem + *name};
    RC_ASSERT(P(HomeOf(a).str()).IsRoot());
    RC_ASSERT((HomeOf(a) == HomeOf(b)) == (a.name == b.name));
  }));
}

class CachedRules : public testing::TestWithParam<StoreKind>, public TestMesh {
 protected:
  CachedRules() : TestMesh(GetParam()) {
    Import({MakeNode("Shop/Hat"), GrantNode("Shop", "member", "Viewer")});
  }
  bool Reads() { return Must(mesh.Get(kMember, P("Shop/Hat"))).has_value(); }
};
INSTANTIATE_TEST_SUITE_P(, CachedRules, EachStore(), testing::PrintToStringParamName());

TEST_P(CachedRules, OutlastCommitsThatChangeNoRuleOfTheirPartition) {
  EXPECT_TRUE(Reads());
  EXPECT_GT(faulty.Calls(Call::kScan), 0);
  faulty.ResetCounts();
  Import({MakeNode("Shop/Cap"), GrantNode("Other", "member", "Viewer")});
  EXPECT_TRUE(Reads());
  EXPECT_EQ(faulty.Calls(Call::kScan), 0);
}

TEST_P(CachedRules, AGrantEndsWithItsCommitHoweverTheFeedLags) {
  HoldFeed();
  ASSERT_TRUE(Reads());
  Must(ImportThrough(*store.OpenAgain(), {}, {"Shop/_Access/member"}));
  EXPECT_FALSE(Reads());
  ReleaseFeed();
  EXPECT_FALSE(Reads());
}

TEST_P(CachedRules, RulesThatWereReadJustBeforeARevocationAreNotKept) {
  faulty.AfterNext(Call::kScan, [&] { Import({}, {"Shop/_Access/member"}); });
  EXPECT_TRUE(Reads());
  EXPECT_FALSE(Reads());
}

TEST_P(CachedRules, AGrantThatGoesWhileAWriteAwaitsItsLockRefusesTheWrite) {
  Import({GrantNode("Shop", "member", "Editor")});
  Must(mesh.Put(kMember, {MakeNode("Shop/Cap")}, {}));
  faulty.BeforeNext(Call::kBegin, [&] { Must(ImportThrough(*store, {}, {"Shop/_Access/member"})); });
  EXPECT_EQ(mesh.Put(kMember, {MakeNode("Shop/Scarf")}, {}).error().reason, kAccessDenied);
}

TEST_P(CachedRules, RulesThatCannotBeReadAreAFailureAndNoRefusal) {
  faulty.FailNext(Call::kScan);
  EXPECT_EQ(mesh.Get(kMember, P("Shop/Hat")).error().reason, kStoreUnavailable);
  EXPECT_TRUE(Reads());
}

TEST_P(CachedRules, AViewerWithoutRightsNeitherScansNorLocksAPartition) {
  ASSERT_TRUE(Reads());
  faulty.ResetCounts();
  const Query all{.anchor = P("Shop"), .scope = Scope::kSubtree};
  EXPECT_TRUE(Must(mesh.Find(Viewer::Anonymous(), all)).items.empty());
  EXPECT_FALSE(mesh.Put(Viewer::Anonymous(), {MakeNode("Shop/Cap")}, {}));
  EXPECT_EQ(faulty.Calls(Call::kScan) + faulty.Calls(Call::kBegin), 0);
  EXPECT_EQ(Must(mesh.Find(kMember, all)).items.size(), 2);
  EXPECT_GT(faulty.Calls(Call::kScan), 0);
}

}  // namespace
}  // namespace weft::mesh::access_test
