#include "base/digest.h"
#include "e2e/api/served.h"
#include "e2e/support/cluster.h"

namespace weft::test::token_review_test {
namespace {

class ServiceAccounts : public ClusterTest {};

TEST_F(ServiceAccounts, ReadWhatIsGrantedToThemThroughTheChartsTokenReview) {
  const std::string ns = cluster().NewNamespace("api");
  for (const auto* account : {"storefront", "reports", "retired"})
    cluster().Kubectl({"create", "serviceaccount", account, "-n", ns});
  const auto token = [&](const std::string& account) {
    return std::string(Trim(cluster().Kubectl({"create", "token", account, "-n", ns, "--audience", "weft"})));
  };
  const std::string retired = token("retired");
  cluster().Kubectl({"delete", "serviceaccount", "retired", "-n", ns});

  const Release release(cluster(), ns, "auth: {tokenReview: true}");
  const auto weft = release.Start({"--token-audience", "weft"});
  const Workspace content;
  content.Write(
      {{"Shop/Hat.md", "A hat"},
       {"Shop/_Access/Storefront.yaml", GrantFile("system:serviceaccount:" + ns + ":storefront", "Viewer")},
       {"News/Today.md", "News"},
       {"News/_Access/Namespace.yaml", GrantFile("group:system:serviceaccounts:" + ns, "Viewer")}});
  ASSERT_EQ(Weft({"sync", content.path(), "--store", release.store()}).code, 0);
  ASSERT_TRUE(Eventually([&] { return weft->Probe("/readyz").status == 200; }));

  const auto read = [&](const std::string& path, const std::string& bearer) {
    return weft->Api("GET", "/api/v1/nodes/" + path, bearer).status;
  };
  EXPECT_EQ(read("Shop/Hat", token("storefront")), 200) << weft->Log();
  EXPECT_EQ(read("Shop/Hat", token("reports")), 404);
  EXPECT_EQ(read("News/Today", token("reports")), 200);
  EXPECT_EQ(read("News/Today", ""), 404);
  EXPECT_EQ(read("News/Today", "made-up"), 401);
  EXPECT_EQ(read("News/Today", retired), 401);
  EXPECT_EQ(read("Shop/Hat", cluster().Token(ns, "storefront")), 401) << "this one is for the API server";
  EXPECT_THAT(weft->Log(), testing::Not(testing::HasSubstr(retired)));
}

TEST_F(ServiceAccounts, NeedNoAudienceByDefaultAndGet503WhenWeftMayNotReview) {
  const std::string ns = cluster().NewNamespace("api");
  const Release release(cluster(), ns, "auth: {tokenReview: true}");
  const auto weft = release.Start();
  ASSERT_TRUE(Eventually([&] { return weft->Probe("/readyz").status == 200; }));
  EXPECT_THAT(weft->Api("GET", "/api/v1/me", cluster().Token(ns, Release::name())).body,
              testing::HasSubstr("~system:serviceaccount:" + ns + ":weft"));

  cluster().Kubectl({"delete", "clusterrolebinding", "-l", "app.kubernetes.io/instance=" + ns});
  EXPECT_TRUE(Eventually([&] { return weft->Api("GET", "/api/v1/me", RandomHex(8)).status == 503; }));
  EXPECT_THAT(weft->Log(), testing::HasSubstr("tokenreviews"));
}

}  // namespace
}  // namespace weft::test::token_review_test
