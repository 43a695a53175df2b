#include <set>

#include "base/file.h"
#include "tests/api/test_api.h"

namespace weft::api::openapi_test {
namespace {

using namespace test;

const Json& Description() {
  static const Json description = *Must(ParseYaml(Must(ReadFile("docs/openapi.yaml")))).front().value;
  return description;
}

const Json& Resolved(const Json& value) {
  if (!value.contains("$ref")) return value;
  return Description().at(Json::json_pointer(value["$ref"].get<std::string>().substr(1)));
}

const Json& OperationOf(const Route& route) {
  return Description()["paths"].at(std::string(route.pattern)).at(FoldCase(route.method));
}

TEST(OpenApi, DescribesExactlyTheRoutesAndTheirParameters) {
  std::set<std::string> served;
  for (const Route& route : Routes()) {
    std::string line = FoldCase(route.method) + " " + std::string(route.pattern);
    for (const auto parameter : route.parameters) line.append(" ").append(parameter);
    served.insert(line);
  }
  std::set<std::string> described;
  for (const auto& [pattern, item] : Description()["paths"].items()) {
    for (const auto& [method, operation] : item.items()) {
      if (method == "parameters") continue;
      std::string line = method + " " + pattern;
      for (const Json& each : operation.value("parameters", Json::array())) {
        if (const Json& parameter = Resolved(each); parameter["in"] == "query")
          line += " " + parameter["name"].get<std::string>();
      }
      described.insert(line);
    }
  }
  EXPECT_EQ(described, served);
}

TEST(OpenApi, EveryReferenceLeadsSomewhere) {
  const Json flat = Description().flatten();
  for (const auto& [place, value] : flat.items()) {
    if (!place.ends_with("/$ref")) continue;
    EXPECT_NO_THROW(Resolved({{"$ref", value}})) << place;
  }
}

TEST(OpenApi, ListsTheStatusOfEachAnswerAndTheFieldsOfEachBody) {
  TestApi world(StoreKind::kSqlite);
  mesh::Node hat{P("Shop/Hat"), P("Markdown"), "name", "description", "category", "icon", 1, "{}"};
  world.Import({MakeNode("Shop"), hat, GrantNode("Shop", "viewer", "Viewer")});
  const std::map<std::string, std::string> values{
      {"{path}", "Shop/Hat"}, {"{package}", "Shop"}, {"{namespace}", "shop"}, {"{name}", "catalog"}};

  for (const Route& route : Routes()) {
    std::string line = std::string(route.method) + " " + std::string(route.pattern);
    for (const auto& [name, value] : values) {
      if (const auto at = line.find(name); at != std::string::npos) line.replace(at, name.size(), value);
    }
    if (std::ranges::count(route.parameters, "q") > 0) line += "?q=namespace:Shop";
    for (const auto* token : {"", "!unknown", "viewer", "root"}) {
      for (const auto* body : {"{}", "{", R"({"page": "Shop/Hat"})"}) {
        const Reply reply = world.Send(line, token, body);
        const Json& responses = OperationOf(route)["responses"];
        ASSERT_TRUE(responses.contains(std::to_string(reply.status))) << line << " gave " << reply.status;
        if (reply.body.empty()) continue;
        const Json& response = Resolved(responses[std::to_string(reply.status)]);
        const Json& schema = Resolved(response.at("content").at(reply.content_type).at("schema"));
        const Json fields = reply.json();
        for (const auto& [field, value] : fields.items())
          EXPECT_TRUE(schema["properties"].contains(field)) << line << ": " << field;
        for (const Json& field : schema.value("required", Json::array()))
          EXPECT_TRUE(fields.contains(field)) << line << ": " << field;
      }
    }
  }
}

}  // namespace
}  // namespace weft::api::openapi_test
