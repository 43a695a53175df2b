#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <set>

#include "action/inspect.h"
#include "base/file.h"
#include "base/time_text.h"
#include "mesh/records.h"
#include "tests/action/fakes.h"
#include "tests/support/expect.h"
#include "tests/support/stores.h"

namespace weft::test::resource_test {

using namespace std::chrono_literals;
using resource::Verb;
using testing::HasSubstr;
using Change = resource::PlannedObject::Change;

Result<resource::InstanceActionSpec> Read(const std::string& yaml) {
  return resource::ReadInstanceActionSpec(ActionManifest(yaml));
}
Result<resource::InstanceActionSpec> ReadRoll(const std::string& more) {
  return Read("spec:\n  requestedAction: Roll\n  deployment: build\n" + more);
}

resource::InstanceActionStatus FullStatus() {
  const WallTime time = Must(ParseTime("2027-01-02T12:00:00Z"));
  return {.observed_generation = 1,
          .request = {Verb::kRoll, "build", true},
          .phase = resource::Phase::kFailed,
          .reason = "Timeout",
          .message = "timed out\nasked: a \x1b[2Jquery",
          .accepted = time,
          .finished = time + 3s,
          .record = resource::UsedRecord{"Deployments/build", 4, "abc", true, {"replica"}},
          .workload = "shop/build",
          .image = "web:2",
          .previous_image = "web:1",
          .plan = {{"Deployment", "build", Change::kUpdate, {"spec.replicas"}, R"({"spec":{"replicas":2}})"}},
          .steps = {{"patch", time, time + 1500ms}, {"await", time + 2s}, {"last"}},
          .conditions = {{"Ready", false, "Timeout", "timed out", 1, time}}};
}

TEST(ActionSpec, ATagKeepsItsSpelling) { EXPECT_EQ(Must(ReadRoll("  imageTag: 2.10")).image_tag, "2.10"); }

TEST(ActionSpec, NothingThatLooksLikeADryRunBecomesARealAction) {
  EXPECT_TRUE(Must(ReadRoll("  dryRun: True")).dry_run);
  for (const char* line : {"  dryrun: true", "  dry_run: true", "  dryRun: yes", "  dryRun: 'true'",
                           "  dryRun: 1", "dryRun: true", "  dryRun:"}) {
    EXPECT_THAT(Failure(ReadRoll(line)), testing::StartsWith("InvalidSpec: line 4: ")) << line;
  }
}

TEST(ActionSpec, EachFaultNamesItsField) {
  EXPECT_THAT(Failure(Read("kind: InstanceAction")), HasSubstr("spec: is required"));
  EXPECT_THAT(Failure(Read("spec: {deployment: a}")), HasSubstr("requestedAction: is required"));
  EXPECT_THAT(Failure(Read("spec: {requestedAction: Roll}")), HasSubstr("deployment: is required"));
  EXPECT_THAT(Failure(Read("spec: {requestedAction: Provision, deployment: a, imageTag: b}")),
              HasSubstr("imageTag: is only for Roll"));
  EXPECT_THAT(Failure(ReadRoll("  imageTag: ''")), HasSubstr("is not an image tag"));
  EXPECT_THAT(Failure(ReadRoll("  imageTag: evil/web:1")), HasSubstr("is not an image tag"));
  EXPECT_THAT(Failure(ReadRoll("  deleteVolumes: true")), HasSubstr("is only for Teardown"));
  EXPECT_THAT(Failure(ReadRoll("  timeout: 0s")), HasSubstr("timeout: must be longer than zero"));
  EXPECT_THAT(Failure(ReadRoll("  notAfter: 2027-01-02")), HasSubstr("notAfter: "));
}

TEST(ActionStatus, SurvivesJson) {
  const Json json = FullStatus();
  EXPECT_EQ(resource::ReadInstanceActionStatus(&json), FullStatus());
}

TEST(ActionStatus, StaysFinishedWhenTheRestCannotBeRead) {
  const Json json = {{"phase", "Succeeded"}, {"steps", 7}};
  EXPECT_EQ(resource::ReadInstanceActionStatus(&json).phase, resource::Phase::kSucceeded);
}

TEST(Inspect, ListsAndDescribesWhatTheFeedsStored) {
  const TestStore store;
  Must(mesh::SaveRecord(*store, resource::kInstanceAction.StatusShelf(), "shop/a", DumpJson(FullStatus())));
  const auto snapshot = Must(store->Read());
  EXPECT_EQ(Must(action::ListActions(*snapshot)).at(0).status.Headline(), "timed out");
  EXPECT_FALSE(Must(action::DescribeAction(*snapshot, {"shop", "b"})));
  const auto described = Must(action::DescribeAction(*snapshot, {"shop", "a"})).value();
  EXPECT_EQ(Json(described)["status"]["phase"], "Failed");
  EXPECT_EQ(action::ActionText(described), R"(shop/a: Roll (dry run) build: Failed (Timeout)
  timed out
  asked: a \x1b[2Jquery
  Record: Deployments/build, version 4, revision abc, edited live
  Ignored fields: replica
  Workload: shop/build
  Image: web:2
  Previous image: web:1
  Plan:
    Update    Deployment/build: spec.replicas
        spec:
          replicas: 2
  Steps:
    patch: started 2027-01-02T12:00:00Z, took 1.5s
    await: started 2027-01-02T12:00:02Z, not finished
    last: not started
)");
}

Json CrdSchema(const char* part) {
  const auto crd = Must(ParseYaml(Must(ReadFile("manifests/crds/instanceactions.yaml")))).at(0).value;
  return crd->at("/spec/versions/0/schema/openAPIV3Schema/properties"_json_pointer).at(part);
}

TEST(ActionCrd, HasTheFieldsVerbsAndDefaultsThatWeftReads) {
  const Json schema = CrdSchema("spec");
  std::vector<std::string> fields;
  Json defaulted = {{"requestedAction", "Roll"}, {"deployment", "build"}};
  for (const auto& field : schema["properties"].items()) {
    fields.push_back(field.key());
    EXPECT_TRUE(field.value().contains("description")) << field.key();
    if (field.value().contains("default")) defaulted[field.key()] = field.value()["default"];
  }
  EXPECT_THAT(Failure(ReadRoll("  x: 1")), testing::EndsWith("the fields are " + Join(fields, ", ")));
  EXPECT_EQ(Must(Read(DumpJson({{"spec", defaulted}}))), Must(ReadRoll("")));
  EXPECT_EQ(schema["properties"]["requestedAction"]["enum"], Json(AllNames<Verb>()));
}

void CollectPlaces(const Json& value, const std::string& place, std::set<std::string>& places) {
  places.insert(place);
  if (place.ends_with(".manifest") || !value.is_structured()) return;
  for (const auto& item : value.items()) {
    CollectPlaces(item.value(), place + (value.is_array() ? "[]" : '.' + item.key()), places);
  }
}

// A value with every field that the schema has.
Json ExampleOf(const Json& schema) {
  if (schema.contains("items")) return Json::array({ExampleOf(schema["items"])});
  Json example;
  const Json properties = schema.value("properties", Json::object());
  for (const auto& field : properties.items()) example[field.key()] = ExampleOf(field.value());
  return example;
}

TEST(ActionCrd, HasExactlyTheStatusFieldsThatWeftWrites) {
  const Json schema = CrdSchema("status");
  std::set<std::string> declared;
  std::set<std::string> written;
  CollectPlaces(ExampleOf(schema), "", declared);
  CollectPlaces(FullStatus(), "", written);
  EXPECT_EQ(declared, written);
  EXPECT_EQ(schema["properties"]["phase"]["enum"], Json(AllNames<resource::Phase>()));
  EXPECT_EQ(schema["properties"]["plan"]["items"]["properties"]["change"]["enum"], Json(AllNames<Change>()));
}

}  // namespace weft::test::resource_test
