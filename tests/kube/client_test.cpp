#include "kube/client.h"

#include <rapidcheck.h>

#include "tests/kube/scripted_transport.h"
#include "tests/support/expect.h"

namespace weft::test::client_test {
namespace {

using kube::Client;
using kube::Response;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using namespace std::chrono_literals;

const kube::Collection kSecrets{"v1", "secrets", "shop"};
const kube::Collection kDeployments{"apps/v1", "deployments", "shop"};

TEST(KubeClient, OnlyA404ThatNamesTheObjectMeansAbsent) {
  const Client client(
      Answering({Response{404, R"({"reason":"NotFound","details":{"name":"git"}})"},
                 Response{404, "404 page not found\n"},
                 Response{403, R"({"message":"secrets \"git\" is forbidden"})"}, Response{200, "<html>"}}));
  EXPECT_FALSE(Must(client.Get(kSecrets, "git")).has_value());
  EXPECT_THAT(Failure(client.Get(kSecrets, "git")), StartsWith("NotFound: "));
  EXPECT_EQ(Failure(client.Get(kSecrets, "git")),
            "Forbidden: GET /api/v1/namespaces/shop/secrets/git: HTTP 403: secrets \"git\" is forbidden");
  EXPECT_THAT(Failure(client.Get(kSecrets, "git")), StartsWith("ClusterUnavailable: "));
}

TEST(KubeClient, EachCodeHasItsReason) {
  for (const auto& [code, reason] : {std::pair{302, kube::kUnavailable},
                                     {400, kube::kRejected},
                                     {401, kube::kUnauthorized},
                                     {409, kube::kConflict},
                                     {410, kube::kExpired},
                                     {422, kube::kRejected},
                                     {503, kube::kUnavailable}}) {
    EXPECT_EQ(Client(Answering({Response{code, "[]"}})).Get(kSecrets, "git").error().reason, reason) << code;
  }
}

TEST(KubeClient, ANameCannotReachAnotherPath) {
  const auto server = Answering({Response{200, "{}"}});
  const Client client(server);
  for (const char* name : {"", ".", "..", "../../other/secrets/git", "%2e%2e"}) {
    EXPECT_THAT(Failure(client.Get(kSecrets, name)), StartsWith("Rejected: ")) << name;
  }
  EXPECT_THAT(Failure(client.Get({"v1", "secrets", "shop/../other"}, "git")), StartsWith("Rejected: "));
  Must(client.Get(kSecrets, "a?watch=1 #\n"));
  ASSERT_EQ(server->requests().size(), 1);
  EXPECT_EQ(server->requests()[0].target, "/api/v1/namespaces/shop/secrets/a%3Fwatch%3D1%20%23%0A");
}

TEST(KubeClient, AListFollowsItsPagesAndFailsWithAnyOfThem) {
  const Response first{200, R"({"metadata":{"continue":"a+b=","resourceVersion":"7"},"items":[{"n":1}]})"};
  const auto server =
      Answering({first, Response{200, R"({"metadata":{"resourceVersion":"7"},"items":[{"n":2}]})"}, first,
                 Response{500, ""}, Response{200, "{}"}});
  const Client client(server);
  EXPECT_EQ(Must(client.List(kDeployments, "app in (a,b)")).size(), 2);
  EXPECT_EQ(server->requests()[1].target,
            "/apis/apps/v1/namespaces/shop/"
            "deployments?labelSelector=app%20in%20%28a%2Cb%29&limit=200&continue=a%2Bb%3D");
  EXPECT_THAT(Failure(client.List(kDeployments, "")), HasSubstr("HTTP 500"));
  EXPECT_THAT(Failure(client.List(kDeployments, "")), HasSubstr("not a list"));
}

TEST(KubeClient, TriesAgainWhenAskedToAndNotForEver) {
  EXPECT_TRUE(Client(Answering({Response{429, "", 0s}, Response{503, "", 0s}, Response{200, "{}"}}))
                  .Get(kSecrets, "a"));
  const auto server = Answering(std::vector<Result<Response>>(20, Response{429, "", 0s}));
  EXPECT_THAT(Failure(Client(server).Get(kSecrets, "a")), HasSubstr("HTTP 429"));
  EXPECT_EQ(server->requests().size(), 10);
}

TEST(KubeClient, SendsNothingDuringRetryAfterAndCanBeStoppedThere) {
  const auto server = Answering({Response{429, "", 1h}, Response{200, "{}"}});
  std::string failure;
  {
    const std::jthread caller(
        [&](std::stop_token stop) { failure = Failure(Client(server, 2h).Get(kSecrets, "a", stop)); });
    ASSERT_TRUE(Eventually([&] { return !server->requests().empty(); }));
  }
  EXPECT_THAT(failure, StartsWith("Cancelled"));
  EXPECT_EQ(server->requests().size(), 1);
}

TEST(KubeClient, ADryRunIsMarkedWhereTheServerLooksForIt) {
  const auto server = Answering(std::vector<Result<Response>>(3, Response{200, "{}"}));
  const Client client(server);
  Must(client.Apply(kDeployments, "web", Json::object(), kube::DryRun::kYes));
  Must(client.Patch(kDeployments, "web", Json::object(), {.dry_run = kube::DryRun::kYes}));
  Must(client.Delete(kDeployments, "web", "u1", kube::DryRun::kYes));
  const auto requests = server->requests();
  EXPECT_THAT(requests[0].target, HasSubstr("force=true&fieldValidation=Strict&dryRun=All"));
  EXPECT_THAT(requests[1].target, HasSubstr("dryRun=All"));
  EXPECT_THAT(requests[2].body,
              testing::AllOf(HasSubstr(R"("dryRun":["All"])"), HasSubstr(R"({"uid":"u1"})")));
}

Result<std::vector<std::string>> WatchChunks(const std::vector<std::string>& chunks) {
  const Client client(std::make_shared<ScriptedTransport>([&](const kube::Request& request) {
    std::ignore = std::ranges::all_of(chunks, request.receive);
    return Response{200};
  }));
  std::vector<std::string> events;
  const auto visit = [&](std::string_view type, Json& object) {
    events.push_back(std::string(type) + ' ' + kube::TextAt(object, "/name"));
  };
  if (const auto watched = client.Watch(kSecrets, {}, "1", 60s, visit, {}); !watched) return Fail(watched);
  return events;
}

TEST(KubeClient, WatchEventsSurviveAnyChunking) {
  const std::string stream = R"({"type":"ADDED","object":{"name":"é"}})"
                             "\n"
                             R"({"type":"BOOKMARK","object":{}})"
                             "\n\n"
                             R"({"type":"DELETED","object":{"name":"a\nb"}})";
  EXPECT_TRUE(rc::check([&] {
    std::vector<std::string> chunks;
    for (std::size_t at = 0; at < stream.size(); at += chunks.back().size()) {
      chunks.push_back(stream.substr(at, *rc::gen::inRange<std::size_t>(1, stream.size())));
    }
    RC_ASSERT(Must(WatchChunks(chunks)) ==
              (std::vector<std::string>{"ADDED é", "BOOKMARK ", "DELETED a\nb"}));
  }));
}

TEST(KubeClient, AWatchFailsOnAnErrorEventOrHalfAnEvent) {
  EXPECT_THAT(Failure(WatchChunks({R"({"type":"ERROR","object":{"code":410,"message":"too old"}})"
                                   "\n"})),
              testing::AllOf(StartsWith("Expired: "), HasSubstr("too old")));
  EXPECT_THAT(Failure(WatchChunks({R"({"type":"ADDED","obj)"})), StartsWith("ClusterUnavailable: "));
  EXPECT_THAT(Must(WatchChunks({})), ElementsAre());
}

}  // namespace
}  // namespace weft::test::client_test
