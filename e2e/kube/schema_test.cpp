#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/file.h"
#include "base/text.h"
#include "base/yaml.h"
#include "e2e/support/cluster.h"
#include "resource/sync_source.h"
#include "resource/sync_source_status.h"
#include "tests/support/expect.h"

namespace weft::test::schema_test {
namespace {

Json FromYaml(const std::string& text) { return *Must(ParseYaml(text)).at(0).value; }

Json SchemaOf(const std::string& part) {
  return FromYaml(Must(ReadFile("manifests/crds/syncsources.yaml")))["spec"]["versions"][0]["schema"]
                                                                    ["openAPIV3Schema"]["properties"][part];
}

Result<resource::SyncSourceSpec> Read(const Json& spec) {
  const Document document{.value = std::make_shared<Json>(Json{{"spec", spec}})};
  return resource::ReadSyncSourceSpec({.document = std::make_shared<const Document>(document)});
}

std::string NamesIn(const Json& object) {
  std::vector<std::string> names;
  for (const auto& item : object.items()) names.push_back(item.key());
  return Join(names, ", ");
}

resource::SyncSourceStatus FullStatus() {
  const resource::Sampled some{21, {"a line"}};
  resource::Conditions conditions{{"Ready", true, "Imported", std::string(40000, 'x')},
                                  {"Stalled", false, "", ""}};
  resource::StampConditions(conditions, {}, 2, SystemClock().WallNow());
  return {2,
          "abc",
          "def",
          "now",
          resource::Outcome::kImported,
          5'000'000'000,
          {1, 2},
          {{"ignored", 2}},
          some,
          some,
          some,
          some,
          some,
          some,
          conditions};
}

void ExpectDescriptions(const Json& schema, const std::string& place) {
  EXPECT_TRUE(schema.contains("description")) << place;
  const Json fields = schema.value("items", schema).value("properties", Json::object());
  for (const auto& field : fields.items()) ExpectDescriptions(field.value(), place + '.' + field.key());
}

TEST(SyncSourceSchema, HasTheFieldsThatTheCodeKnows) {
  const Json spec = SchemaOf("spec")["properties"];
  const auto known = [](const Json& with_unknown) {
    const std::string message = Failure(Read(with_unknown));
    return message.substr(message.find("the fields are ") + 15);
  };
  EXPECT_EQ(known({{"url", "u"}, {"zzz", 1}}), NamesIn(spec));
  for (const char* field : {"ref", "secretRef", "webhookSecretRef"}) {
    EXPECT_EQ(known({{"url", "u"}, {field, {{"zzz", 1}}}}), NamesIn(spec[field]["properties"]));
  }
  EXPECT_EQ(NamesIn(Json(FullStatus())), NamesIn(SchemaOf("status")["properties"]));
}

TEST(SyncSourceSchema, HasTheChoicesThatTheCodeKnows) {
  const Json spec = SchemaOf("spec")["properties"];
  EXPECT_EQ(spec["syncMode"]["enum"], Json(AllNames<resource::SyncMode>()));
  EXPECT_EQ(spec["liveEdits"]["enum"], Json(AllNames<resource::LiveEdits>()));
  EXPECT_EQ(spec["deletionPolicy"]["enum"], Json(AllNames<resource::DeletionPolicy>()));
  EXPECT_EQ(SchemaOf("status")["properties"]["outcome"]["enum"], Json(AllNames<resource::Outcome>()));
}

TEST(SyncSourceSchema, DescribesEveryField) {
  for (const char* part : {"spec", "status"}) ExpectDescriptions(SchemaOf(part), part);
}

class ServedSchema : public ClusterTest {
 protected:
  static HttpAnswer Submit(const Json& spec, const std::string& query = "&dryRun=All") {
    const Json object = {{"apiVersion", "weft.dev/v1alpha1"},
                         {"kind", "SyncSource"},
                         {"metadata", {{"name", "schema"}}},
                         {"spec", spec}};
    return cluster().Call("POST", kSources + "?fieldValidation=Strict" + query, DumpJson(object));
  }
  static inline const std::string kSources = "/apis/weft.dev/v1alpha1/namespaces/default/syncsources";
};

TEST_F(ServedSchema, WhatBothAcceptMeansTheSameWithTheServersDefaults) {
  for (const std::string text :
       {"url: u", "directory: /d", "directory: /d, ref: {}", "url: u, ref: {branch: main}",
        "url: u, ref: {tag: '1.10'}", "url: u, ref: {commit: 0123456789abcdef0123456789ABCDEF01234567}",
        "url: u, path: ./a..b/", "url: u, path: ''", "url: u, partition: Café",
        "url: u, interval: 1h30m, timeout: .5s", "url: u, interval: 87600h", "url: u, interval: null",
        "url: u, suspend: true, ignore: [a/, '!b']",
        "url: u, secretRef: {name: a.b}, webhookSecretRef: {name: c}", "url: u, maxPrunePercent: 0",
        "url: u, syncMode: UpsertOnly, liveEdits: Overwrite, deletionPolicy: Delete"}) {
    const Json spec = FromYaml('{' + text + '}');
    const HttpAnswer answer = Submit(spec);
    ASSERT_EQ(answer.status, 201) << text << ": " << answer.body;
    EXPECT_EQ(Must(Read(Json::parse(answer.body)["spec"])), Must(Read(spec))) << text;
  }
}

TEST_F(ServedSchema, BothRefuseTheSameSpecs) {
  for (const std::string text : {"",
                                 "url: ''",
                                 "url: ' '",
                                 "url: u, directory: d",
                                 "directory: d, ref: {tag: v}",
                                 "directory: d, secretRef: {name: a}",
                                 "url: u, ref: {branch: a, tag: b}",
                                 "url: u, ref: {branch: ''}",
                                 "url: u, ref: {commit: abc123}",
                                 "url: u, path: ..",
                                 "url: u, path: a/../b",
                                 "url: u, partition: a/b",
                                 "url: u, partition: ' ~me'",
                                 "url: u, interval: 0s",
                                 "url: u, interval: -1m",
                                 "url: u, interval: 1d",
                                 "url: u, interval: 60",
                                 "url: u, timeout: 87601h",
                                 "url: u, timeout: soon",
                                 "url: u, secretRef: {}",
                                 "url: u, secretRef: {name: a, namespace: b}",
                                 "url: u, maxPrunePercent: 101",
                                 "url: u, syncMode: Mirror",
                                 "url: u, suspend: 'yes'",
                                 "url: u, ignore: a",
                                 "url: u, intervall: 1m"}) {
    const Json spec = FromYaml('{' + text + '}');
    EXPECT_THAT(Submit(spec).status, testing::AnyOf(400, 422)) << text;
    EXPECT_FALSE(Read(spec)) << text;
  }
}

TEST_F(ServedSchema, AFullStatusComesBackAsItWasWritten) {
  ASSERT_EQ(Submit({{"url", "u"}}, "").status, 201);
  const Json written = FullStatus();
  EXPECT_EQ(cluster().Must2xx("PATCH", kSources + "/schema/status", {{"status", written}})["status"],
            written);
  cluster().Must2xx("DELETE", kSources + "/schema", nullptr);
}

}  // namespace
}  // namespace weft::test::schema_test
