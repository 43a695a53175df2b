#include "action/record.h"

#include <rapidcheck.h>

#include "action/grants.h"
#include "action/plan.h"
#include "action/render.h"
#include "tests/action/rig.h"
#include "tests/support/generators.h"

namespace weft::test::record_test {

using testing::ElementsAre;
using testing::HasSubstr;

Result<action::DeploymentRecord> Read(const Json& changes, const char* path = "Deployments/Build") {
  Json content = Json::parse(kPlainRecord);
  content.merge_patch(changes);
  return action::ReadRecord({.path = P(path), .content = DumpJson(content)});
}
Result<action::DeploymentRecord> ReadYaml(const std::string& changes) {
  return Read(*Must(ParseYaml(changes)).at(0).value);
}

TEST(Record, NeedsThreeFieldsAndNamesItsObjectsInLowerCase) {
  EXPECT_EQ(Must(Read(Json::object())), (action::DeploymentRecord{.workload = {"shop", "build"},
                                                                  .image_repository = "registry.example/web",
                                                                  .pinned_tag = "2.4.1",
                                                                  .replicas = 1,
                                                                  .http_port = 8080}));
}

TEST(Record, EachFaultNamesItsField) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"namespace: null", "namespace: is required"},
      {"namespace: Shop", "namespace: \"Shop\" is not a name"},
      {"imageRepository: web:1", "is not an image repository without a tag"},
      {"imageRepository: https://registry.example/web", "is not an image repository"},
      {"pinnedImageTag: 2.10", "pinnedImageTag: expected text, not number; put it in quotes"},
      {"pinnedImageTag: a/b", "is not an image tag"},
      {"replicas: -1", "replicas: expected a whole number"},
      {"httpPort: 70000", "httpPort: expected a whole number from 1 to 65535"},
      {"healthPath: healthz", "starts with /"},
      {"host: https://build.example.org", "without a scheme"},
      {"env: {DEBUG: true}", "env.DEBUG: expected text, not boolean; put it in quotes"},
      {"env: {A=B: c}", "\"A=B\" is not a variable name"},
      {"envFromSecrets: db", "envFromSecrets: expected a list"},
      {"envFromSecrets: [other/db]", "\"other/db\" is not a name"},
      {"resources: {limits: {memory: 1GB}}", "resources.limits: \"1GB\" is not a quantity"},
      {"resources: 5", "resources: expected a mapping"},
      {"volumes: [{name: a, mountPath: /a}]", "size: is required"},
      {"volumes: [{name: a, mountPath: /a, size: 8}]", "put it in quotes"},
      {"volumes: [{name: a, mountPath: /a, size: 1Gi}, {name: a, mountPath: /b, size: 1Gi}]",
       "name: is used twice"},
      {"volumes: [{name: a, mountPath: /a, size: 1Gi}, {name: b, mountPath: /a, size: 1Gi}]",
       "mountPath: is used"},
  };
  for (const auto& [yaml, words] : cases) {
    EXPECT_THAT(Failure(ReadYaml(yaml)),
                testing::AllOf(testing::StartsWith("InvalidRecord"), HasSubstr(words)));
  }
  for (const char* path : {"D/my_app", "D/1st", "D/a.b", "D/é"}) {
    EXPECT_THAT(Failure(Read(Json::object(), path)), HasSubstr("its id names the Kubernetes objects"));
  }
  EXPECT_THAT(Failure(action::ReadRecord({.path = P("D/a"), .content = "\"text\""})), HasSubstr("a mapping"));
}

TEST(Record, HasLimits) {
  EXPECT_THAT(Failure(Read({{"env", {{"A", std::string(action::kMaxRecordBytes, 'x')}}}})),
              HasSubstr("128 KiB"));
  Json volumes;
  for (char c = 'a'; c <= 'q'; ++c) {
    volumes.push_back({{"name", std::string(1, c)}, {"mountPath", std::string("/") + c}, {"size", "1Gi"}});
  }
  EXPECT_THAT(Failure(Read({{"volumes", volumes}})), HasSubstr("at most 16"));
}

TEST(Record, TakesWhatRegistriesAndKubernetesTake) {
  for (const std::string& yaml : std::vector<std::string>{
           "imageRepository: nginx", "imageRepository: localhost:5000/team_a/web.app",
           "host: '*.example.org'", "pinnedImageTag: V1_rc.2@sha256:" + std::string(64, 'a'),
           "healthPath: /ready?full=1", "replicas: 0"}) {
    EXPECT_EQ(Failure(ReadYaml(yaml)), "ok") << yaml;
  }
  EXPECT_EQ(Must(ReadYaml("resources: {requests: {cpu: 0.5, nvidia.com/gpu: 1, memory: 129e6}}"))
                .requests.at("cpu"),
            "0.5");
}

TEST(Record, OnlyTypedFieldsReachTheClusterAndTheRestAreNamed) {
  const std::string volume = "volumes: [{name: a, mountPath: /a, size: 1Gi";
  const auto plain = Must(ReadYaml(volume + "}]"));
  const auto wishful =
      Must(ReadYaml(volume + ", hostPath: /}]\nhostNetwork: true\nserviceAccountName: admin\n"
                             "resources: {claims: []}\ntlsSecret: unused"));
  EXPECT_THAT(wishful.ignored_fields, ElementsAre("hostNetwork", "resources.claims", "serviceAccountName",
                                                  "tlsSecret", "volumes.0.hostPath"));
  EXPECT_EQ(action::Render(wishful, {"1"}), action::Render(plain, {"1"}));
}

TEST(Record, AnyValueInAnyFieldIsRefusedOrGivesAPlanThatSurvivesStoring) {
  EXPECT_TRUE(rc::check([] {
    const std::string field = *rc::gen::element<std::string>("namespace", "imageRepository", "pinnedImageTag",
                                                             "replicas", "host", "env", "envFromSecrets",
                                                             "resources", "volumes", "healthPath", "other");
    const auto record = Read({{field, PickJson()}});
    if (!record) RC_SUCCEED_IF(record.error().reason == action::kInvalidRecord);
    const auto plan = Must(action::MakePlan({}, "uid", record.value(), nullptr));
    RC_ASSERT(Json::parse(DumpJson(plan)).get<action::Plan>() == plan);
  }));
}

TEST(Grants, HoldInOneDirectionForOnePair) {
  const auto grants = GrantsOf({"ops=shop"});
  EXPECT_TRUE(grants.Check("ops", "shop"));
  EXPECT_FALSE(grants.Check("shop", "ops"));
  EXPECT_FALSE(grants.Check("ops", "ops"));
  for (const std::string bad : {"ops", "ops=", "=shop", "a=b=c", "ops=*", "ops=a,b"}) {
    EXPECT_THAT(Failure(action::Grants::Parse({&bad, 1})), HasSubstr("FROM=TO")) << bad;
  }
}

}  // namespace weft::test::record_test
