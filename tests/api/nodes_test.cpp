#include <future>

#include "mesh/ownership.h"
#include "tests/api/test_api.h"
#include "tests/support/generators.h"

namespace weft::api::nodes_test {
namespace {

using namespace test;
using testing::HasSubstr;

class NodeRoutes : public ApiOnEachStore {
 protected:
  Reply On(const std::string& method, const std::string& path, std::string body = {},
           NamedTexts headers = {}) {
    return Send(method + " /api/v1/nodes/" + path, "root", std::move(body), std::move(headers));
  }
};
INSTANTIATE_TEST_SUITE_P(, NodeRoutes, EachStore(), testing::PrintToStringParamName());

TEST_P(NodeRoutes, ANodeIsCreatedReadPatchedReplacedAndDeleted) {
  EXPECT_EQ(On("PUT", "Shop/Red%20Hat+", R"({"name": "Hat", "content": {"size": 7}})").status, 201);
  const Json read = On("GET", "shop/red hat+").json();
  EXPECT_EQ(read["path"], "Shop/Red Hat+");
  EXPECT_EQ(read["lastModifiedBy"], "root");
  EXPECT_EQ(On("PATCH", "Shop/Red Hat+", R"({"content": {"felt": true}})").json()["content"],
            Json({{"size", 7}, {"felt", true}}));

  const Reply replaced = On("PUT", "Shop/Red Hat+", R"({"name": "Cap"})");
  EXPECT_EQ(replaced.status, 200);
  EXPECT_EQ(replaced.json()["version"], 3);
  EXPECT_FALSE(replaced.json().contains("content"));
  EXPECT_EQ(On("DELETE", "Shop/Red Hat+").status, 204);
  for (const auto* method : {"GET", "PATCH", "DELETE"})
    EXPECT_EQ(On(method, "Shop/Red Hat+", "{}").outcome(), "404 NotFound");
}

TEST_P(NodeRoutes, PuttingBackWhatWasReadIsNoEditHoweverThePathIsSpelt) {
  Import({MakeNode("Shop/Hat", "Markdown", R"({"price":1.10})")});
  const Reply read = On("GET", "Shop/Hat");
  EXPECT_EQ(On("PUT", "SHOP/hat", read.body).body, read.body);
  EXPECT_FALSE(Stored("Shop/Hat")->edited);
  On("PATCH", "Shop/Hat", R"({"name": "Hat"})");
  EXPECT_TRUE(Stored("Shop/Hat")->edited);
}

TEST_P(NodeRoutes, EveryWriteHonoursIfMatch) {
  for (const auto* method : {"PUT", "PATCH", "DELETE"}) {
    const std::string stale = On("PUT", "Shop/Hat", R"({"order": 1})").header("ETag");
    const std::string current = On("PUT", "Shop/Hat", R"({"order": 2})").header("ETag");
    for (const std::string& tag : {stale, "W/" + current, std::string()}) {
      EXPECT_EQ(On(method, "Shop/Hat", "{}", {{"If-Match", tag}}).outcome(), "412 PreconditionFailed")
          << method;
    }
    EXPECT_EQ(On("GET", "Shop/Hat", "", {{"If-None-Match", current}}).status, 304);
    EXPECT_LT(On(method, "Shop/Hat", "{}", {{"If-Match", stale + ", " + current}}).status, 300) << method;
  }
  EXPECT_EQ(On("PUT", "Shop/Hat", "{}", {{"If-Match", "*"}}).status, 412);
  EXPECT_EQ(On("PUT", "Shop/Hat", "{}", {{"If-None-Match", "*"}}).status, 201);
  EXPECT_EQ(On("PUT", "Shop/Hat", "{}", {{"If-None-Match", "*"}}).status, 412);
}

TEST_P(NodeRoutes, ATagDoesNotMatchANodeThatWasMadeAgain) {
  const std::string tag = On("PUT", "Shop/Hat", "{}").header("ETag");
  On("DELETE", "Shop/Hat");
  clock.Advance(std::chrono::microseconds(1));
  On("PUT", "Shop/Hat", "{}");
  EXPECT_EQ(On("DELETE", "Shop/Hat", "", {{"If-Match", tag}}).status, 412);
}

TEST_P(NodeRoutes, PatchesAtOnceLoseNoneOfEachOther) {
  On("PUT", "Shop/Hat", "{}");
  std::vector<std::future<Reply>> patches;
  for (int n = 0; n < 8; ++n) {
    patches.push_back(std::async(std::launch::async, [this, n] {
      return On("PATCH", "Shop/Hat", DumpJson({{"content", {{std::to_string(n), n}}}}));
    }));
  }
  for (auto& patch : patches) EXPECT_EQ(patch.get().status, 200);
  EXPECT_EQ(On("GET", "Shop/Hat").json()["content"].size(), 8);
}

TEST_P(NodeRoutes, AGatedPatchOfAnAbsentNodeOpensNoWindowAndAPlainOneDoes) {
  EXPECT_EQ(On("PATCH", "Shop/Hat?ifPresent=true", "{}").status, 204);
  EXPECT_FALSE(mesh.IsWindowOpen(P("Shop/Hat")));
  EXPECT_EQ(faulty.Calls(FaultyStore::Call::kBegin), 0);
  const Reply miss = On("PATCH", "Shop/Hat", "{}");
  EXPECT_TRUE(mesh.IsWindowOpen(P("Shop/Hat")));
  EXPECT_EQ(On("GET", "Shop/Hat").body, miss.body);

  On("PUT", "Shop/Hat", "{}");
  EXPECT_EQ(On("PATCH", "Shop/Hat?ifPresent=true", R"({"name": "Hat"})").json()["name"], "Hat");
}

TEST_P(NodeRoutes, ATypeHasToExistAndStaysWhileItHasInstancesOutsideHomes) {
  const std::string instance = R"({"nodeType": "Types/Product"})";
  EXPECT_EQ(On("PUT", "Shop/Hat", instance).outcome(), "422 TypeNotRegistered");
  On("PUT", "Shop/Hat", "{}");
  EXPECT_EQ(On("PATCH", "Shop/Hat", instance).outcome(), "422 TypeNotRegistered");
  EXPECT_EQ(On("PUT", "Types/Product", instance).status, 201);
  EXPECT_EQ(On("PATCH", "Shop/Hat", instance).status, 200);
  EXPECT_EQ(On("PUT", "~root/Hat", instance).status, 201);

  EXPECT_EQ(On("DELETE", "Types/Product").outcome(), "409 TypeInUse");
  On("DELETE", "Shop/Hat");
  EXPECT_EQ(On("DELETE", "Types/Product").status, 204);
  EXPECT_EQ(On("PATCH", "~root/Hat", R"({"name": "Mine"})").status, 200);
}

TEST_P(NodeRoutes, AnImportedNodeCanBeDeletedOnlyOnceItIsEdited) {
  Import({MakeNode("Shop/Hat")});
  const Reply refused = On("DELETE", "Shop/Hat");
  EXPECT_EQ(refused.outcome(), "409 ManagedBySource");
  EXPECT_THAT(refused.body, HasSubstr("the file Shop/Hat.json of the source shop/catalog"));
  On("PATCH", "Shop/Hat", R"({"name": "Mine"})");
  EXPECT_EQ(On("DELETE", "Shop/Hat").status, 204);
}

TEST_P(NodeRoutes, ImportedRulesCannotBeChangedUntilTheirSourceHasLeft) {
  Import({GrantNode("Shop", "reader", "Viewer"), PolicyNode("Shop", "{}")});
  for (const auto* path : {"Shop/_Access/reader", "shop/_policy"}) {
    for (const auto* method : {"PUT", "PATCH", "DELETE"}) {
      EXPECT_EQ(On(method, path, R"({"name": "Mine"})").outcome(), "409 ManagedBySource") << method << path;
    }
  }
  const std::string lock = mesh::PartitionLock(P("Shop"));
  const auto leaving = Must(store->Begin({&lock, 1}, {}));
  Must(mesh::SetOwner(*leaving, P("Shop"), {{{"shop", "catalog"}, true}}));
  Must(leaving->Commit({}));
  EXPECT_EQ(On("DELETE", "Shop/_Access/reader").status, 204);
}

TEST_P(NodeRoutes, AClaimIsNoEditAndOutlastsAPutThatOmitsIt) {
  Import({MakeNode("Shop/Hat")});
  EXPECT_EQ(On("PATCH", "Shop/Hat", R"({"syncBehavior": "ExcludeThisOnly"})").status, 200);
  EXPECT_EQ(On("PUT", "Shop/Hat", "{}").json()["syncBehavior"], "ExcludeThisOnly");
  EXPECT_EQ(On("PUT", "Shop/Hat", R"({"syncBehavior": "include"})").json()["syncBehavior"], "Include");
  EXPECT_FALSE(Stored("Shop/Hat")->edited);
}

TEST_P(NodeRoutes, BadRequestsGetAProblemThatNamesTheCauseAndWriteNothing) {
  const std::string claimed_rule =
      R"({"nodeType": "PartitionAccessPolicy", "content": {}, "syncBehavior": "ExcludeThisOnly"})";
  const struct {
    std::string line, body, outcome, cause;
  } cases[] = {
      {"PUT /api/v1/nodes/A", "", "400 Syntax", "end of input"},
      {"PUT /api/v1/nodes/A", "{\n\"name\": }", "400 Syntax", "line 2"},
      {"PUT /api/v1/nodes/A", "{\"name\": \"\xff\"}", "400 Encoding", "UTF-8"},
      {"PUT /api/v1/nodes/A", R"({"name": "\u0000"})", "400 Encoding", "NUL"},
      {"PUT /api/v1/nodes/A", R"({"content":)" + Nested(100'000) + "}", "400 LimitExceeded", "128 levels"},
      {"PATCH /api/v1/nodes/A?ifPresent=true", Nested(100'000), "400 LimitExceeded", "128 levels"},
      {"PUT /api/v1/nodes/A", "[]", "422 InvalidField", "must be a JSON object"},
      {"PUT /api/v1/nodes/A", R"({"title": "Hat"})", "422 InvalidField", R"(no field "title")"},
      {"PUT /api/v1/nodes/A", R"({"order": "1"})", "422 InvalidField", "order"},
      {"PUT /api/v1/nodes/A", R"({"syncBehavior": "Mine"})", "422 InvalidField", "ExcludeThisOnly"},
      {"PUT /api/v1/nodes/A/_Policy", claimed_rule, "422 InvalidField", "cannot be claimed"},
      {"PUT /api/v1/nodes/A/_Policy", R"({"content": {"read": false}})", "422 BadAccessRule",
       "PartitionAccessPolicy"},
      {"PUT /api/v1/nodes/A/%2E%2E/B", "{}", "400 BadPath", ".. segment"},
      {"GET /api/v1/nodes/A%00", "", "400 BadPath", "control character"},
      {"GET /api/v1/nodes/" + std::string(1025, 'a'), "", "400 BadPath", "1,024 bytes"},
      {"PUT /api/v1/nodes/A?dryRun=true", "{}", "400 BadRequest", R"(no parameter "dryRun")"},
      {"PATCH /api/v1/nodes/A?ifPresent=yes", "{}", "400 BadRequest", "true or false"},
      {"GET /api/v1/query", "", "400 BadRequest", "q is required"},
      {"GET /api/v1/query?q=name:Hat", "", "400 UnanchoredQuery", "namespace:"},
      {"GET /api/v1/watch?q=path:A+scope:all", "", "400 InvalidQuery", "subtree"},
      {"GET /api/v1/query?q=path:A&continue=%25", "", "400 InvalidQuery", "continue"},
      {"GET /api/v1/sources/a%00/b", "", "400 BadPath", "control character"},
      {"POST /api/v1/apps/A/visits", "[1]", "422 InvalidField", "page"},
      {"POST /api/v1/apps/A/visits", R"({"page": "B/One"})", "422 NotAPage", "not in the package A"},
      {"POST /api/v1/nodes/A", "{}", "405 MethodNotAllowed", "GET, PUT, PATCH, DELETE"},
      {"GET /api/v2/nodes/A", "", "404 NoSuchRoute", "/api/v1/"},
  };
  for (const auto& [line, body, outcome, cause] : cases) {
    const Reply reply = Send(line, "root", body);
    ASSERT_EQ(reply.outcome(), outcome) << line << " " << reply.body;
    EXPECT_EQ(reply.content_type, "application/problem+json");
    EXPECT_THAT(reply.json()["detail"].get<std::string>(), HasSubstr(cause)) << line;
  }
  EXPECT_EQ(faulty.NodeWrites(), 0);
}

TEST_P(NodeRoutes, QueriesArePagedAndProjected) {
  Import({MakeNode("Shop/A", "", R"({"n":1})"), MakeNode("Shop/B", "", R"({"n":2})"),
          MakeNode("Shop/C", "", R"({"n":3})")});
  const std::string line = "GET /api/v1/query?q=namespace:Shop+content.n:>=2+select:id+limit:1";
  const Json first = Send(line).json();
  EXPECT_EQ(DumpJson(first["items"]), R"([{"id":"B"}])");
  EXPECT_EQ(Send(line + "&continue=" + first["continue"].get<std::string>()).body,
            "{\"items\":[{\"id\":\"C\"}],\"continue\":\"\"}\n");
}

TEST_P(NodeRoutes, AWatchIsServerSentEventsThatAlwaysNameThePath) {
  Import({MakeNode("Shop/Hat")});
  EXPECT_EQ(WatchSnapshot("namespace:Shop+select:version", "root"),
            "event: reset\ndata: {}\n\n"
            "event: node\ndata: {\"path\":\"Shop/Hat\",\"version\":1}\n\n"
            "event: synced\ndata: {}\n\n");
}

TEST_P(NodeRoutes, AnAppIsInstalledStampedAndUninstalled) {
  Import({MakeNode("Course"), MakeNode("Course/One"), GrantNode("Course", "Public", "Viewer")});
  EXPECT_EQ(Send("PUT /api/v1/apps/Course", "").outcome(), "401 SignInRequired");
  EXPECT_EQ(Send("PUT /api/v1/apps/Course", "Learner").status, 201);
  EXPECT_EQ(Send("PUT /api/v1/apps/Course", "Learner").status, 200);
  EXPECT_EQ(Send("POST /api/v1/apps/Course/visits", "Learner", R"({"page": "Course/One"})").status, 202);
  const std::string tile =
      Send("GET /api/v1/me", "Learner").json()["home"].get<std::string>() + "/_App/Course";
  EXPECT_TRUE(Eventually([&] { return Stored(tile).value().node.name == "Course · 1/1"; }));
  EXPECT_EQ(Send("DELETE /api/v1/apps/Course", "Learner").status, 204);
  EXPECT_FALSE(Stored(tile));
}

TEST_P(NodeRoutes, WhileTheStoreIsDownEveryRouteIs503AndKeepsTheCauseToItself) {
  On("GET", "Shop/Hat");
  faulty.FailEverything();
  ASSERT_TRUE(Eventually([&] { return !mesh.IsWindowOpen(P("Shop/Hat")); }));
  for (const auto* line :
       {"GET /api/v1/nodes/Shop/Hat", "PUT /api/v1/nodes/Shop/Hat", "PATCH /api/v1/nodes/Shop/Hat",
        "PATCH /api/v1/nodes/Shop/Hat?ifPresent=true", "DELETE /api/v1/nodes/Shop/Hat",
        "GET /api/v1/query?q=path:Shop", "GET /api/v1/watch?q=path:Shop", "PUT /api/v1/apps/Shop",
        "DELETE /api/v1/apps/Shop", "GET /api/v1/sources", "GET /api/v1/actions/a/b",
        "GET /api/v1/explain/Shop"}) {
    const Reply reply = Send(line, "root", "{}");
    EXPECT_EQ(reply.outcome(), "503 StoreUnavailable") << line;
    EXPECT_EQ(reply.json()["detail"], "try again; the server's log has the cause");
  }
}

TEST_P(NodeRoutes, RequestsAreCountedByPatternAndRefusalsByReason) {
  On("GET", "Shop/Hat");
  On("PUT", "Shop/Hat", R"({"nodeType": "Shop/Product"})");
  Send("GET /Shop/Hat");
  EXPECT_EQ(Metric(R"(weft_http_request_duration_seconds_count{code="404",route="/api/v1/nodes/{path}"})"),
            1);
  EXPECT_EQ(Metric(R"(weft_http_request_duration_seconds_count{code="404",route="unmatched"})"), 1);
  EXPECT_EQ(Metric(R"(weft_refusals_total{operation="api",reason="TypeNotRegistered"})"), 1);
  EXPECT_EQ(Metric(R"(weft_refusals_total{operation="api",reason="NotFound"})"), 0);
  EXPECT_THAT(metrics.Scrape(), testing::Not(HasSubstr("Shop")));
}

}  // namespace
}  // namespace weft::api::nodes_test
