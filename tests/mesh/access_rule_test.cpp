#include "mesh/access_rule.h"

#include "tests/support/expect.h"

namespace weft::mesh::access_rule_test {

using namespace test;
using testing::HasSubstr;

Node GrantNode(std::string content) {
  return {.path = P("A/_Access/x"), .type = P(kGrantType), .content = std::move(content)};
}
Node PolicyNode(std::string content) {
  return {.path = P("A/_Policy"), .type = P(kPolicyType), .content = std::move(content)};
}
std::string Fault(const Node& node) { return Failure(CheckAccessRule(node)); }

TEST(AccessRule, TheScopeIsWhatComesBeforeTheRule) {
  EXPECT_EQ(AccessScope(P("A/B/_policy")), P("A/B"));
  EXPECT_EQ(AccessScope(P("A/_App/_ACCESS/team/x")), P("A/_App"));
  EXPECT_EQ(AccessScope(P("A/_Access/_Policy")), P("A"));
  for (const auto* path : {"A", "_Policy", "A/_Access", "A/_Policy/x", "A/_Accessories/x", "A/My_Policy"}) {
    EXPECT_EQ(AccessScope(P(path)), std::nullopt) << path;
  }
}

TEST(AccessRule, ReadsAGrantInAnyCaseWithoutItsUnknownRoles) {
  const auto rule = Must(ParseAccessRule(GrantNode(
      R"({"AccessObject":"group:ops","displayName":"x","Roles":[{"role":"editor"},{"role":"Wizard"},{"Role":"Admin","Denied":true}]})")));
  EXPECT_EQ(rule, AccessRule(Grant{"group:ops", {Role::kEditor}, {Role::kAdmin}}));
}

TEST(AccessRule, ReadsAPolicy) {
  const auto rule =
      Must(ParseAccessRule(PolicyNode(R"({"Delete":false,"read":null,"publicRead":true,"comment":false})")));
  EXPECT_EQ(rule, AccessRule(Policy{.remove = false, .public_read = true}));
}

TEST(AccessRule, RefusesAPolicyThatWouldSilentlyDoLess) {
  EXPECT_THAT(Fault(PolicyNode(R"({"read":"no"})")), HasSubstr(R"(read must be true or false, not "no")"));
  EXPECT_THAT(Fault(PolicyNode(R"({"breakInheritance":true})")),
              HasSubstr(R"("breakInheritance" means nothing)"));
  EXPECT_THAT(Fault(PolicyNode(R"({"read":false,"Read":true})")), HasSubstr("given twice"));
  EXPECT_THAT(Fault(PolicyNode("")), HasSubstr("needs content"));
  EXPECT_THAT(Fault({.path = P("A/_Policy"), .type = P("Markdown")}),
              HasSubstr("needs nodeType PartitionAccessPolicy"));
}

TEST(AccessRule, RefusesADenialThatWouldBeLostOrGrant) {
  for (const auto* content :
       {R"({"accessObject":"a","roles":[{"role":"Viewer","denied":"true"}]})",
        R"({"accessObject":"a","roles":[{"role":"Viewer","deny":true}]})",
        R"({"accessObject":"a","roles":[{"role":"Viewer"}],"denied":true})",
        R"({"accessObject":"a","roles":[{"role":"Veiwer","denied":true}]})",
        R"({"accessObject":"a","roles":["Viewer"]})", R"({"accessObject":"a"})", R"({"roles":[]})"}) {
    EXPECT_THAT(Fault(GrantNode(content)), HasSubstr("BadAccessRule")) << content;
  }
}

TEST(AccessRule, APageAmongGrantsIsNoRuleUnlessItReadsLikeOne) {
  Node page{.path = P("A/_Access/README"), .type = P("Markdown"), .content = R"({"content":"Ask first."})"};
  EXPECT_EQ(Must(ParseAccessRule(page)), std::nullopt);
  page.content = R"({"accessObject":"a"})";
  EXPECT_THAT(Fault(page), HasSubstr("needs nodeType AccessAssignment"));
}

TEST(AccessRule, RestrictionsLeaveOutAllThatGrants) {
  const Node mixed =
      GrantNode(R"({"accessObject":"a","roles":[{"role":"Viewer"},{"role":"Admin","denied":true}]})");
  EXPECT_EQ(Must(ParseAccessRule(RestrictionsOf(mixed).value())), AccessRule(Grant{"a", {}, {Role::kAdmin}}));
  EXPECT_EQ(
      RestrictionsOf(PolicyNode(R"({"publicRead":true,"update":false,"breaksInheritance":true})"))->content,
      R"({"update":false,"breaksInheritance":true})");
  EXPECT_FALSE(RestrictionsOf(GrantNode(R"({"accessObject":"a","roles":[{"role":"Viewer"}]})")));
  EXPECT_FALSE(RestrictionsOf(PolicyNode(R"({"publicRead":true})")));
}

TEST(AccessRule, ARuleThatOnlyRestrictsIsLeftAsItIs) {
  const Node policy = PolicyNode(R"({"$type":"PartitionAccessPolicy","read":false})");
  EXPECT_EQ(RestrictionsOf(policy)->content, policy.content);
}

}  // namespace weft::mesh::access_rule_test
