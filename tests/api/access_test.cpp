#include <fmt/format.h>

#include "tests/api/test_api.h"

namespace weft::api::access_test {
namespace {

using namespace test;

const std::vector<mesh::Node> kRules{
    MakeNode("Shop", "Space"),
    GrantNode("Shop", "viewer", "Viewer"),
    GrantNode("Shop", "editor", "Editor"),
    GrantNode("Shop", "owner", "Admin"),
    GrantNode("Shop", "group:staff", "Editor"),
    GrantNode("Shop/Window", "Anonymous", "Viewer"),
    GrantNode("Shop/Club", "Public", "Commenter"),
    GrantNode("Shop/Club", "editor", "-Editor"),
    PolicyNode("Shop/Archive", R"({"create":false,"update":false,"delete":false})"),
    PolicyNode("Shop/Vault", R"({"breaksInheritance":true})"),
    GrantNode("Shop/Vault", "viewer", "Editor"),
    PolicyNode("Shop/Sealed", R"({"read":false})"),
    PolicyNode("Shop/Leaflet", R"({"publicRead":true})"),
};

class ApiAccess : public ApiOnEachStore {
 protected:
  ApiAccess() { Import(kRules); }

  // Tries everything in a folder, and gives a letter for each thing that worked: get, query, watch, create,
  // replace, patch, patch if present, write a grant, delete.
  std::string Abilities(const std::string& token, const std::string& folder) {
    const std::string nodes = " /api/v1/nodes/" + folder;
    const std::string grant =
        R"({"nodeType": "AccessAssignment", "content": {"accessObject": "guest", "roles": []}})";
    Send("PUT" + nodes + "/Item", "root", "{}");
    const std::string id = R"("id":"Item")";
    const std::pair<char, bool> attempts[] = {
        {'g', Send("GET" + nodes + "/Item", token).status == 200},
        {'q', Send("GET /api/v1/query?q=namespace:" + folder, token).body.contains(id)},
        {'w', WatchSnapshot("namespace:" + folder, token).contains(id)},
        {'c', Send("PUT" + nodes + "/New" + std::to_string(++made_), token, "{}").status == 201},
        {'r', Send("PUT" + nodes + "/Item", token, "{}").status == 200},
        {'p', Send("PATCH" + nodes + "/Item", token, "{}").status == 200},
        {'i', Send("PATCH" + nodes + "/Item?ifPresent=true", token, "{}").status == 200},
        {'a', Send("PUT" + nodes + "/_Access/" + std::to_string(made_), token, grant).status == 201},
        {'d', Send("DELETE" + nodes + "/Item", token).status == 204},
    };
    std::string letters;
    for (const auto& [letter, worked] : attempts) letters.append(worked, letter);
    return letters;
  }

  int made_ = 0;
};
INSTANTIATE_TEST_SUITE_P(, ApiAccess, EachStore(), testing::PrintToStringParamName());

TEST_P(ApiAccess, EachViewerCanDoExactlyWhatTheRulesSay) {
  const std::string none;
  const std::string reads = "gqw";
  const std::string edits = "gqwcrpi";
  const std::string all = "gqwcrpiad";
  const std::vector<std::string> viewers{"",      "stranger", "viewer",         "editor", "clerk+staff",
                                         "owner", "root",     "ops+weft:admins"};
  const std::map<std::string, std::vector<std::string>> table{
      {"Shop/Items", {none, none, reads, edits, edits, all, all, all}},
      {"Shop/Window", {reads, reads, reads, edits, edits, all, all, all}},
      {"Shop/Leaflet", {reads, reads, reads, edits, edits, all, all, all}},
      {"Shop/Club", {none, reads, reads, reads, edits, all, all, all}},
      {"Shop/Archive", {none, none, reads, reads, reads, reads, all, all}},
      {"Shop/Vault", {none, none, edits, none, none, none, all, all}},
      {"Shop/Sealed", {none, none, none, none, none, none, all, all}},
      {"Elsewhere", {none, none, none, none, none, none, all, all}},
      {"~editor", {none, none, none, all, none, none, all, all}},
  };
  for (const auto& [folder, expected] : table) {
    for (std::size_t i = 0; i < viewers.size(); ++i) {
      EXPECT_EQ(Abilities(viewers[i], folder), expected[i]) << "\"" << viewers[i] << "\" in " << folder;
    }
  }
}

// Everything that a viewer is told in answer to a round of requests.
std::string Transcript(TestApi& world, const std::string& token) {
  std::string told;
  const auto ask = [&](const std::string& line, const std::string& body = "{}",
                       const NamedTexts& headers = {}) {
    const Reply reply = world.Send(line, token, body, headers);
    told += fmt::format("{} -> {} {} {}", line, reply.status, reply.header("ETag"), reply.body);
    return reply;
  };
  for (const std::string path :
       {"Shop/Vault/Plan", "Shop/Sealed/Plan", "Secret", "Secret/Plan", "~viewer/Plan"}) {
    for (const std::string method : {"GET", "PATCH", "PUT", "DELETE"}) {
      ask(method + " /api/v1/nodes/" + path);
      ask(method + " /api/v1/nodes/" + path, "{}", {{"If-Match", "*"}});
      ask(method + " /api/v1/nodes/" + path, "{}", {{"If-None-Match", "*"}});
    }
    ask("PATCH /api/v1/nodes/" + path + "?ifPresent=true");
    ask("GET /api/v1/query?q=path:" + path);
    ask("GET /api/v1/explain/" + path);
    const std::string typed = DumpJson({{"nodeType", path}});
    ask("PUT /api/v1/nodes/~" + token + "/New", typed);
    ask("PATCH /api/v1/nodes/Shop/Items/Hat", typed);
    ask("POST /api/v1/apps/" + P(path).Partition().str() + "/visits", DumpJson({{"page", path}}));
  }
  ask("PUT /api/v1/apps/Secret");
  ask("GET /api/v1/sources");
  for (const std::string terms : {"", "+sort:path-desc", "+sort:content.pin", "+content.pin:>0"}) {
    const std::string query = "path:Shop+scope:subtree+limit:3" + terms;
    for (std::string next;
         !(next = ask("GET /api/v1/query?q=" + query + "&continue=" + next).json()["continue"]).empty();) {
    }
    told += world.WatchSnapshot(query, token);
  }
  return told;
}

TEST_P(ApiAccess, NoAnswerDependsOnNodesThatTheViewerMayNotRead) {
  TestApi richer(GetParam());
  richer.Import(kRules);
  std::vector<mesh::Node> hidden;
  for (const auto* path : {"Shop/Vault/Plan", "Shop/Sealed/Plan", "Secret", "Secret/Plan", "~viewer/Plan"}) {
    hidden.push_back(MakeNode(path, "", R"({"pin":1234})"));
  }
  richer.Import(hidden);
  for (TestApi* world : {static_cast<TestApi*>(this), &richer}) {
    world->Import({MakeNode("Shop/Items/Hat"), MakeNode("Shop/Window/Hat"), MakeNode("Shop/Zoo")});
  }

  for (const auto* token : {"", "stranger", "editor", "owner"}) {
    EXPECT_EQ(Transcript(*this, token), Transcript(richer, token)) << token;
  }
  EXPECT_NE(Transcript(*this, "viewer"), Transcript(richer, "viewer"));
}

TEST_P(ApiAccess, AnEditorCanPlantNothingThatBecomesAPrivilege) {
  const std::string admin =
      R"({"nodeType": "AccessAssignment", "content": {"accessObject": "editor", "roles": [{"role": "Admin"}]}})";
  for (const auto* path : {"Shop/_Access/mine", "Shop/New/_access/deep/mine", "Shop/New/_Access",
                           "Shop/New/_POLICY", "Shop/New/_Policy/index"}) {
    EXPECT_EQ(Send(fmt::format("PUT /api/v1/nodes/{}", path), "editor", admin).outcome(), "403 Forbidden")
        << path;
  }
  EXPECT_EQ(Send("PUT /api/v1/nodes/Shop/Access", "editor", admin).status, 201);
  EXPECT_EQ(Abilities("editor", "Shop"), "gqwcrpi");
}

TEST_P(ApiAccess, OnlyAnAdminDecidesWhetherASubtreeIsSynced) {
  const auto claim = [&](const std::string& token, const char* behavior) {
    return Send("PATCH /api/v1/nodes/Shop", token, DumpJson({{"syncBehavior", behavior}})).status;
  };
  EXPECT_EQ(claim("editor", "ExcludeThisOnly"), 200);
  EXPECT_EQ(claim("editor", "ExcludeThisAndChildren"), 403);
  EXPECT_EQ(claim("owner", "ExcludeThisAndChildren"), 200);
  EXPECT_EQ(claim("editor", "Include"), 403);
  EXPECT_EQ(Send("PATCH /api/v1/nodes/Shop", "editor", R"({"name": "Hats"})").status, 200);
}

TEST_P(ApiAccess, AnInstanceOfAnUnreadableTypeCanStillBeEdited) {
  Import({MakeNode("Secret/Product"), MakeNode("Shop/Hat", "Secret/Product")});
  EXPECT_EQ(Send("PATCH /api/v1/nodes/Shop/Hat", "editor", R"({"name": "Hat"})").status, 200);
}

TEST_P(ApiAccess, AUserSharesPartOfTheirHome) {
  const mesh::Node grant = GrantNode("~editor/Shared", "viewer", "Viewer");
  EXPECT_EQ(Send("PUT /api/v1/nodes/" + grant.path.str(), "editor", mesh::NodeJson({grant})).status, 201);
  EXPECT_EQ(Abilities("viewer", "~editor/Shared"), "gqw");
  EXPECT_EQ(Abilities("viewer", "~editor"), "");
  EXPECT_EQ(Abilities("Editor", "~Editor"), "");
}

TEST_P(ApiAccess, ABadTokenIs401EvenWhereAnonymousMayRead) {
  const std::string line = "GET /api/v1/query?q=namespace:Shop/Window";
  EXPECT_EQ(Send(line, "").status, 200);
  EXPECT_EQ(Send(line, "!unknown").outcome(), "401 Unauthorized");
  EXPECT_EQ(Send(line, "!unknown").header("WWW-Authenticate"), "Bearer");
  for (const auto* header : {"Basic cm9vdA==", "Bearer", ""}) {
    EXPECT_EQ(Send(line, "", "", {{"authorization", header}}).status, 401) << header;
  }
}

TEST_P(ApiAccess, SourcesActionsAndExplanationsAreForAdminsOnly) {
  const std::pair<const char*, int> routes[] = {{"sources", 200},
                                                {"sources/shop/none", 404},
                                                {"actions", 200},
                                                {"actions/shop/none", 404},
                                                {"explain/Shop", 200}};
  for (const auto& [route, status] : routes) {
    const std::string line = fmt::format("GET /api/v1/{}", route);
    EXPECT_EQ(Send(line, "root").status, status) << route;
    EXPECT_EQ(Send(line, "owner").status, 403) << route;
    EXPECT_EQ(Send(line, "").status, 403) << route;
  }
}

TEST_P(ApiAccess, AWatchSendsNothingMoreOnceItsTokenIsRevoked) {
  std::string text;
  Send("GET /api/v1/watch?q=namespace:Shop", "viewer").stream([&](std::string_view part) {
    text += part;
    if (std::exchange(tokens->revoked, "viewer").empty()) Import({MakeNode("Shop/Late")});
    return true;
  });
  EXPECT_THAT(text, testing::AllOf(testing::HasSubstr("event: error"), testing::HasSubstr("Unauthorized"),
                                   testing::Not(testing::HasSubstr("Late"))));
}

}  // namespace
}  // namespace weft::api::access_test
