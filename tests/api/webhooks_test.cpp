#include "api/webhooks.h"

#include "tests/api/test_api.h"

namespace weft::api::webhooks_test {
namespace {

using namespace test;
using testing::IsEmpty;

// RFC 4231, test case 2.
constexpr const char* kKey = "Jefe";
constexpr const char* kPayload = "what do ya want for nothing?";
const std::string kMac = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";

class Webhook : public testing::Test, public TestApi {
 protected:
  Webhook() : TestApi(StoreKind::kSqlite) {
    Add({"shop", "catalog"}, ", webhookSecretRef: {name: hook}");
    Add({"shop", "polled"}, "");
    Add({"other", "catalog"}, ", webhookSecretRef: {name: hook}");
    resources.secret = resource::Secret{{"token", std::string(kKey) + "\n"}};
  }
  void Add(const resource::Key& key, const std::string& more) {
    const auto documents = Must(ParseYaml("spec: {url: 'https://git.example/a.git'" + more + "}"));
    resources.sources[key] = {.key = key, .document = std::make_shared<Document>(documents.front())};
  }
  Reply Post(NamedTexts headers, const std::string& source = "shop/catalog",
             const std::string& body = kPayload) {
    return Send("POST /hooks/" + source, "!for-a-proxy", body, std::move(headers));
  }
};

TEST_F(Webhook, EachForgesProofAsksForAPass) {
  EXPECT_EQ(Post({{"X-Hub-Signature-256", "sha256=" + kMac}}).status, 202);
  EXPECT_EQ(Post({{"x-gitea-signature", kMac}}).status, 202);
  EXPECT_EQ(Post({{"X-Gitlab-Token", kKey}}).status, 202);
  EXPECT_EQ(passes_requested, std::vector<std::string>(3, "shop/catalog"));
}

TEST_F(Webhook, EveryBadRequestGetsTheSameAnswerAndDoesNothing) {
  const Reply refused = Post({});
  EXPECT_EQ(refused.outcome(), "401 BadSignature");
  EXPECT_EQ(Post({{"X-Hub-Signature-256", "sha256=" + kMac}}, "shop/catalog", "tampered").body, refused.body);
  EXPECT_EQ(Post({{"X-Hub-Signature-256", "sha256=" + kMac.substr(0, 10)}}).body, refused.body);
  EXPECT_EQ(Post({{"X-Gitlab-Token", "jefe"}}).body, refused.body);
  for (const auto* source : {"shop/unknown", "shop/polled", "other/catalog"}) {
    EXPECT_EQ(Post({{"X-Gitlab-Token", kKey}}, source).body, refused.body) << source;
  }
  resources.secret = resource::Secret{{"token", ""}};
  EXPECT_EQ(Post({{"X-Gitlab-Token", ""}}).body, refused.body);
  EXPECT_THAT(passes_requested, IsEmpty());
}

TEST_F(Webhook, ASecretOrAListThatCannotBeReadIs503) {
  resources.complete = false;
  EXPECT_EQ(Post({{"X-Gitlab-Token", kKey}}).status, 503);
  resources.complete = true;
  resources.secret = Fail(kTimeout, "no answer");
  EXPECT_EQ(Post({{"X-Gitlab-Token", kKey}}).status, 503);
  EXPECT_THAT(passes_requested, IsEmpty());
}

}  // namespace
}  // namespace weft::api::webhooks_test
