#include <csignal>
#include <list>

#include "e2e/api/served.h"
#include "tests/support/certificate.h"
#include "tests/support/generators.h"

namespace weft::test::serving_test {
namespace {

using testing::HasSubstr;
using testing::Not;

const Files kShop{{"Shop/Hat.yaml", "nodeType: ''\nname: Hat\n"},
                  {"Shop/_Access/Editor.yaml", GrantFile("editor", "Editor")}};

class LiveMesh : public ServedFromEachStore {};
INSTANTIATE_TEST_SUITE_P(, LiveMesh, EachStore(), testing::PrintToStringParamName());

TEST_P(LiveMesh, AnEditOutlastsLaterCommitsAndIsReportedUntilItIsDeleted) {
  Start(kShop);
  ASSERT_EQ(Node("PATCH", "Shop/Hat", "editor", R"({"name": "Edited"})"), 200);
  Push({{"Shop/Hat.yaml", "nodeType: ''\nname: From git\n"}});
  Push({{"Shop/Cap.md", "A cap"}});
  EXPECT_EQ(Admin("nodes/Shop/Hat")["name"], "Edited");
  EXPECT_EQ(Source()["openItems"]["preserved"][0]["path"], "Shop/Hat");
  EXPECT_EQ(Admin("explain/Shop/Hat")["verdict"], "preserved");
  EXPECT_EQ(Admin("sources")["items"][0]["status"]["preserved"]["count"], 1);

  ASSERT_EQ(Node("DELETE", "Shop/Hat", "root"), 204);
  EXPECT_TRUE(Eventually([&] { return Admin("nodes/Shop/Hat")["name"] == "From git"; }));
  EXPECT_THAT(weft_->Api("DELETE", "/api/v1/nodes/Shop/Hat", "root").body, HasSubstr("Shop/Hat.yaml"));
}

TEST_P(LiveMesh, AWatchThatSpansAnImportSeesATypeBeforeItsInstances) {
  Start(kShop);
  RawClient watch = Watch("path:Shop+scope:subtree+select:id", "editor");
  watch.ReadThrough("event: synced");
  Files files{{"Shop/Zone/Product.yaml", "nodeType: NodeType\n"}};
  for (int n = 100; n < 200; ++n)
    files[fmt::format("Shop/Items/{}.yaml", n)] = "nodeType: Shop/Zone/Product\n";
  Push(files);
  EXPECT_THAT(watch.ReadThrough("Shop/Zone/Product"), Not(HasSubstr("Shop/Items")));
  EXPECT_THAT(watch.ReadThrough("Shop/Items/199"),
              HasSubstr("event: created\ndata: {\"path\":\"Shop/Items/100\""));
}

TEST_P(LiveMesh, AnotherProcessesImportClosesAWindowAndReachesWatches) {
  Start(kShop);
  RawClient watch = Watch("path:Other/Page", "root");
  watch.ReadThrough("event: synced");
  // However slow the machine, one of these falls into the window of the one before.
  ASSERT_TRUE(Eventually([&] {
    return Node("GET", "Other/Page", "root") == 404 && weft_->Metric("weft_breaker_fast_fails_total") > 0;
  }));
  folder_.Write({{"other/Other/Page.md", "A page"}});
  ASSERT_EQ(Weft({"sync", folder_ / "other", "--store", store_.location()}).code, 0);
  EXPECT_THAT(watch.ReadThrough("A page"), HasSubstr("event: created"));
  EXPECT_EQ(Node("GET", "Other/Page", "root"), 200);
  EXPECT_EQ(weft_->Metric("weft_breaker_resets_total"), 1);
}

TEST_F(Served, ATypeThatIsWrittenThroughTheApiLandsWhatWaitedForIt) {
  Start({{"Shop/Hat.yaml", "nodeType: Types/Product\n"}});
  ASSERT_EQ(Admin("explain/Shop/Hat")["verdict"], "blocked");
  ASSERT_EQ(Node("PUT", "Types/Product", "root", R"({"nodeType": "NodeType"})"), 201);
  EXPECT_TRUE(Eventually([&] { return Node("GET", "Shop/Hat", "root") == 200; }));
}

TEST_F(Served, AVisitStampsTheTileAfterTheDwell) {
  Start(kShop, "", {"--visit-dwell", "10ms"});
  ASSERT_EQ(weft_->Api("PUT", "/api/v1/apps/Shop", "editor").status, 201);
  ASSERT_EQ(weft_->Api("POST", "/api/v1/apps/Shop/visits", "editor", R"({"page": "Shop/Hat"})").status, 202);
  EXPECT_TRUE(Eventually([&] { return Admin("nodes/~editor/_App/Shop")["name"] == "Shop · 1/1"; }));
  EXPECT_EQ(weft_->Metric("weft_breaker_windows_total"), 0);
}

TEST_F(Served, OnlyAGoodSignatureStartsAPass) {
  Start(kShop);
  // RFC 4231, test case 2.
  const auto hook = [&](const std::string& body) {
    const auto* signature = "sha256=5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";
    return weft_->Api("POST", "/hooks/shop/catalog", "", body, {{"X-Hub-Signature-256", signature}}).status;
  };
  const auto passes = [&] { return weft_->Metric("weft_import_passes_total").value_or(0); };
  ASSERT_TRUE(Eventually([&] { return passes() > 0; }));
  const double before = passes();

  EXPECT_EQ(hook("something else"), 401);
  EXPECT_EQ(weft_->Metric("weft_refusals_total", {{"operation", "api"}, {"reason", "BadSignature"}}), 1);
  const std::string commit = repo_.Commit({{"Shop/Cap.md", "A cap"}});
  EXPECT_EQ(passes(), before);
  EXPECT_EQ(hook("what do ya want for nothing?"), 202);
  AwaitBaseline(commit);
  EXPECT_TRUE(Eventually([&] { return passes() == before + 1; })) << passes();
}

TEST_F(Served, SlowClientsIdleConnectionsAndEveryWatchStallNothing) {
  Start(kShop);
  std::list<RawClient> watches;
  while (watches.size() < 256)
    watches.emplace_back(Watch("namespace:Shop", "editor")).ReadThrough("event: synced");
  std::list<RawClient> stuck;
  for (int round = 0; round < 130; ++round) {
    for (const auto* start :
         {"", "GET /api/v1/me HT", "PUT /api/v1/nodes/A HTTP/1.1\r\nContent-Length: 9\r\n\r\n{"}) {
      stuck.emplace_back(weft_->api_port(), start);
    }
    stuck.emplace_back(weft_->metrics_port());
  }

  EXPECT_EQ(weft_->Probe("/readyz").status, 200);
  EXPECT_EQ(Node("PUT", "Shop/Cap", "editor", "{}"), 201);
  for (RawClient& watch : watches) ASSERT_THAT(watch.ReadThrough("Shop/Cap"), HasSubstr("event: created"));
  EXPECT_THAT(Watch("path:Shop", "editor").ReadThrough("}"),
              testing::AllOf(HasSubstr("HTTP/1.1 503"), HasSubstr("TooManyWatches")));
  watches.pop_back();
  EXPECT_TRUE(
      Eventually([&] { return Watch("path:Shop", "editor").ReadThrough("}").starts_with("HTTP/1.1 200"); }));
  EXPECT_EQ(weft_->Stop(SIGTERM), 0);
}

TEST_F(Served, BodiesAreLimitedTo16MiBHoweverTheyArrive) {
  Start(kShop);
  const auto padded = [](std::size_t bytes) { return "{}" + std::string(bytes - 2, ' '); };
  const std::string too_long = padded((16 << 20) + 1);
  EXPECT_EQ(Node("PUT", "Shop/Cap", "editor", padded(16 << 20)), 201);
  EXPECT_EQ(Node("PUT", "Shop/Cap", "editor", too_long), 413);
  EXPECT_EQ(weft_
                ->Api("PUT", "/api/v1/nodes/Shop/Cap", "editor", Sh({"gzip"}, too_long),
                      {{"Content-Encoding", "gzip"}})
                .status,
            413);
  RawClient chunked(
      weft_->api_port(),
      fmt::format(
          "PUT /api/v1/nodes/Shop/Cap HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{}\r\n0\r\n\r\n",
          too_long.size(), too_long));
  EXPECT_THAT(chunked.ReadToEnd(), HasSubstr("BodyTooLarge"));
  EXPECT_EQ(weft_->Metric("weft_refusals_total", {{"reason", "BodyTooLarge"}}), 3);
  EXPECT_EQ(Node("PUT", "Shop/Cap", "editor", Nested(1'000'000)), 400);
}

TEST_F(Served, TheApiIsServedOverTls) {
  MakeCertificate("/CN=weft", folder_ / "tls.crt", folder_ / "tls.key");
  folder_.Write({{"manifests/none.yaml", ""}});
  const Operator weft({"-f", folder_ / "manifests", "--store", store_.location(), "--tls-cert",
                       folder_ / "tls.crt", "--tls-key", folder_ / "tls.key"});
  ASSERT_TRUE(Eventually([&] { return weft.Probe("/readyz").status == 200; }));
  EXPECT_THAT(Sh({"openssl", "s_client", "-quiet", "-verify_return_error", "-CAfile", folder_ / "tls.crt",
                  "-connect", fmt::format("127.0.0.1:{}", weft.api_port())},
                 "GET /api/v1/me HTTP/1.1\r\nConnection: close\r\n\r\n"),
              HasSubstr("Anonymous"));
}

TEST_F(Served, FlagsThatCannotWorkStopTheStartAndSayWhy) {
  folder_.Write({{"manifests/none.yaml", ""}, {"tokens.csv", "lonely\n"}});
  const std::pair<std::vector<std::string>, const char*> cases[] = {
      {{"--token-file", folder_ / "tokens.csv"}, "tokens.csv: line 1"},
      {{"--token-review"}, "--kubernetes"},
      {{"--tls-cert", folder_ / "tls.crt"}, "--tls-key"},
      {{"--tls-cert", folder_ / "tls.crt", "--tls-key", folder_ / "tls.key"}, "No such file"},
  };
  for (auto [arguments, cause] : cases) {
    arguments.insert(arguments.begin(), {"run", "-f", folder_ / "manifests", "--store", store_.location(),
                                         "--api-addr", "127.0.0.1:0", "--metrics-addr", "127.0.0.1:0"});
    const Exit exit = Weft(arguments);
    EXPECT_NE(exit.code, 0) << cause;
    EXPECT_THAT(exit.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace weft::test::serving_test
