#include "resource/sync_source.h"

#include <nlohmann/json.hpp>

#include "resource/sync_source_status.h"
#include "tests/support/expect.h"

namespace weft::resource::sync_source_test {
namespace {

using namespace std::chrono_literals;
using test::Must;
using testing::HasSubstr;

Result<SyncSourceSpec> Read(const std::string& spec) {
  auto documents = Must(ParseYaml("kind: SyncSource\nspec:\n  " + spec, Lines::kKeep));
  return ReadSyncSourceSpec(
      {.file = "/manifests/a.yaml", .document = std::make_shared<Document>(documents.front())});
}

TEST(SyncSourceSpec, HasSafeDefaults) {
  const SyncSourceSpec spec = Must(Read("url: https://git.example/a.git"));
  EXPECT_EQ(spec.interval, 1min);
  EXPECT_EQ(spec.timeout, 5min);
  EXPECT_EQ(spec.sync_mode, SyncMode::kAdditive);
  EXPECT_EQ(spec.live_edits, LiveEdits::kPreserve);
  EXPECT_EQ(spec.max_prune_percent, 25);
  EXPECT_EQ(spec.deletion_policy, DeletionPolicy::kOrphan);
}

TEST(SyncSourceSpec, LocalPathsAreRelativeToTheManifest) {
  EXPECT_EQ(Must(Read("directory: ./catalog")).directory, "/manifests/catalog");
  EXPECT_EQ(Must(Read("url: ../catalog.git")).url, "/catalog.git");
  EXPECT_EQ(Must(Read("url: git@git.example:a/b.git")).url, "git@git.example:a/b.git");
}

TEST(SyncSourceSpec, SpellingsOfAPathMeanTheSameAndATagKeepsItsOwn) {
  for (const std::string path : {"nodes", "./nodes", "nodes/", "/nodes//."}) {
    EXPECT_EQ(Must(Read("{directory: a, path: " + path + "}")).path, "nodes");
  }
  EXPECT_EQ(Must(Read("{url: 'git://git.example/a', ref: {tag: 1.10}}")).ref,
            (GitRef{GitRef::Kind::kTag, "1.10"}));
}

TEST(SyncSourceSpec, FaultNamesTheFileTheLineAndTheField) {
  EXPECT_EQ(test::Failure(Read("directory: a\n  syncmode: Additive")),
            "InvalidSpec: /manifests/a.yaml: line 4: spec.syncmode: unknown field; it is spelt syncMode");
  for (const auto& [spec, fault] : std::map<std::string, std::string>{
           {"{}", "exactly one of url and directory"},
           {"{url: a, directory: b}", "exactly one of url and directory"},
           {"{url: a, ref: {branch: x, tag: y}}", "only one of branch, tag and commit"},
           {"{url: a, ref: {commit: abc123}}", "not a full hash"},
           {"{directory: a, ref: {branch: x}}", "spec.ref: needs a url"},
           {"{url: a, path: ../up}", "spec.path"},
           {"{url: a, partition: A/B}", "spec.partition"},
           {"{url: a, partition: ..}", "spec.partition"},
           {"{url: a, interval: 60}", "not a duration"},
           {"{url: a, interval: 0s}", "longer than zero"},
           {"{url: a, suspend: yes}", "true or false"},
           {"{url: a, ignore: drafts/}", "expected a list"},
           {"{url: a, maxPrunePercent: 101}", "from 0 to 100"},
           {"{url: a, secretRef: {}}", "spec.secretRef.name: is required"},
           {"{url: a, deletionPolicy: Prune}", "not one of Orphan, Delete"}}) {
    EXPECT_THAT(test::Failure(Read(spec)), HasSubstr(fault)) << spec;
  }
}

TEST(SyncSourceStatus, TransitionTimeMovesOnlyWithTheStatus) {
  Conditions first{{"Ready", false, "Unreachable"}, {"Stalled", false}};
  StampConditions(first, {}, 1, WallTime(10s));
  Conditions second{{"Ready", false, "Timeout"}, {"Stalled", true}};
  StampConditions(second, first, 2, WallTime(20s));
  EXPECT_EQ(second[0].last_transition, WallTime(10s));
  EXPECT_EQ(second[1].last_transition, WallTime(20s));

  const SyncSourceStatus status{.baseline = "abc",
                                .outcome = Outcome::kFailed,
                                .stages = {2, 3},
                                .blocked = {7, {"a"}},
                                .conditions = second};
  const Json json = status;
  EXPECT_EQ(ReadSyncSourceStatus(&json), status);
}

}  // namespace
}  // namespace weft::resource::sync_source_test
