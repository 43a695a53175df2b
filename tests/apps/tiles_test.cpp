#include "apps/tiles.h"

#include <fmt/format.h>

#include <future>

#include "apps/dwells.h"
#include "tests/support/expect.h"
#include "tests/support/test_mesh.h"

namespace weft::apps {
namespace {

using namespace std::chrono_literals;
using namespace test;
using mesh::Viewer;
using testing::ElementsAre;
using testing::IsEmpty;

const Viewer kLearner{.name = "learner"};
constexpr std::string_view kTile = "~learner/_App/Course";
constexpr Duration kDwell = 1h;

// Passes writes on to the mesh, and notes each call.
class NotedWrites final : public mesh::Writes {
 public:
  explicit NotedWrites(mesh::Writes& real) : real_(real) {}
  std::vector<std::string> Take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(calls_, {});
  }

  Result<mesh::Written> Put(const Viewer& viewer, mesh::Draft draft,
                            const mesh::WriteOptions& options) override {
    Note(viewer, "puts", draft.node.path);
    return real_.Put(viewer, std::move(draft), options);
  }
  Result<mesh::Written> Update(const Viewer& viewer, const mesh::Path& path, const mesh::Edit& edit,
                               const mesh::WriteOptions& options) override {
    Note(viewer, "updates", path);
    return real_.Update(viewer, path, edit, options);
  }
  Result<> Delete(const Viewer& viewer, const mesh::Path& path, const mesh::WriteOptions& options) override {
    Note(viewer, "deletes", path);
    return real_.Delete(viewer, path, options);
  }

 private:
  void Note(const Viewer& viewer, std::string_view verb, const mesh::Path& path) {
    const std::scoped_lock lock(mutex_);
    calls_.push_back(fmt::format("{} {} {}", viewer.name, verb, path.str()));
  }

  mesh::Writes& real_;
  std::mutex mutex_;
  std::vector<std::string> calls_;
};

// The mesh's index, whose answers about tiles a test may replace.
class ScriptedIndex final : public mesh::Index {
 public:
  explicit ScriptedIndex(mesh::Mesh& real) : real_(real) {}
  std::function<Subscription(const Result<mesh::Page>& truth, Answer)> about_tiles;

  Subscription Ask(const Viewer& viewer, const mesh::Query& query, Answer answer) override {
    if (!about_tiles || !query.anchor.IsInHome()) return real_.Ask(viewer, query, std::move(answer));
    return about_tiles(real_.Find(viewer, query), std::move(answer));
  }

 private:
  mesh::Mesh& real_;
};

class AppTiles : public testing::TestWithParam<StoreKind>, public TestMesh {
 protected:
  AppTiles() : TestMesh(GetParam()) {
    Import({{.path = P("Course"), .name = "Weaving"},
            GrantNode("Course", "Public", "Viewer"),
            MakeNode("Course/One"),
            MakeNode("Course/Two"),
            MakeNode("Course/Two/Exercise"),
            MakeNode("Course/Quiz", "NodeType"),
            MakeNode("Course/Quiz/Source/Quiz", "Code"),
            MakeNode("Course/Quiz/Source/Area", "Markdown", R"({"$type":"CodeConfiguration"})"),
            MakeNode("Course/Answers/One"),
            PolicyNode("Course/Answers", R"({"read":false})")});
  }

  void Install(const Viewer& viewer = kLearner) {
    Must(tiles_.Install(viewer, P("course"), {}));
    writes_.Take();
  }
  void Open(std::string_view page) { dwells_.Open(Must(tiles_.CheckVisit(kLearner, P(page), {}))); }
  void Pass(Duration time) {
    clock.Advance(time);
    dwells_.Settle();
  }
  void Read(std::string_view page) {
    Open(page);
    Pass(kDwell);
  }
  void AnswerWith(const std::vector<bool>& listings) {
    index_.about_tiles = [listings](const auto& truth, const auto& answer) {
      for (const bool listed : listings) answer(listed ? truth : mesh::Page());
      return nullptr;
    };
  }

  ScriptedIndex index_{mesh};
  NotedWrites writes_{mesh};
  Tiles tiles_{mesh, index_, writes_};
  Dwells dwells_{tiles_, clock, kDwell};
};
INSTANTIATE_TEST_SUITE_P(, AppTiles, EachStore(), testing::PrintToStringParamName());

constexpr const char* kMarks = "learner puts ~learner/_Visit/Course/One";
constexpr const char* kStamps = "learner updates ~learner/_App/Course";

TEST_P(AppTiles, InstallMakesTheHomeAndATileNamedAfterTheRoot) {
  Install();
  const mesh::Node tile = Stored(kTile).value().node;
  EXPECT_EQ(tile.path.str(), kTile);
  EXPECT_EQ(tile.type, P("InstalledApp"));
  EXPECT_EQ(tile.name, "Weaving");
  EXPECT_EQ(Stored("~learner").value().node.name, "learner");
  EXPECT_EQ(Metric("weft_breaker_windows_total"), 0);
}

TEST_P(AppTiles, TheMarkerLandsAndThenOneWriteStampsTheTileThatAnonymousCannotSee) {
  Install();
  EXPECT_THAT(Must(mesh.Find(Viewer::Anonymous(), {.anchor = P(kTile)})).items, IsEmpty());
  Read("course/one");
  EXPECT_THAT(writes_.Take(), ElementsAre(kMarks, kStamps));
  EXPECT_EQ(Stored(kTile)->node.name, "Weaving · 1/3");
  EXPECT_EQ(Stored(kTile)->node.content, R"({"openPath":"Course/One","package":"Course"})");
}

TEST_P(AppTiles, ProgressCountsEachPageOnceAndOnlyWhileItExists) {
  Install();
  for (const auto* page : {"Course/One", "Course/Two/Exercise", "Course/One"}) Read(page);
  EXPECT_EQ(Stored(kTile)->node.name, "Weaving · 2/3");
  Import({}, {"Course/Two/Exercise"});
  Read("Course/One");
  EXPECT_EQ(Stored(kTile)->node.name, "Weaving · 1/2");
}

TEST_P(AppTiles, WithoutATileThereIsNoWriteCallAndNoWindowAndAnInstallThenWorks) {
  Must(mesh.Get(kLearner, P("~learner/_App/Other")));
  ASSERT_TRUE(mesh.IsWindowOpen(P("~learner/_App/Other")));

  Must(tiles_.Record({kLearner, P("Course/One")}, {}));
  EXPECT_THAT(writes_.Take(), ElementsAre(kMarks));
  EXPECT_FALSE(mesh.IsWindowOpen(P(kTile)));

  Install();
  Read("Course/Two");
  EXPECT_EQ(Stored(kTile)->node.name, "Weaving · 2/3");
}

TEST_P(AppTiles, TheGateDecidesOnceOnTheFirstAnswer) {
  Install();
  AnswerWith({true, true, false});
  Read("Course/One");
  EXPECT_THAT(writes_.Take(), ElementsAre(kMarks, kStamps));
  AnswerWith({false, true});
  Read("Course/One");
  EXPECT_THAT(writes_.Take(), ElementsAre(kMarks));
}

TEST_P(AppTiles, AnIndexThatFailsOrNeverAnswersIsNotTakenForAbsence) {
  Install();
  index_.about_tiles = [](const auto&, const auto& answer) {
    answer(Fail(mesh::kStoreUnavailable, "down"));
    return nullptr;
  };
  EXPECT_EQ(tiles_.Record({kLearner, P("Course/One")}, {}).error().reason, mesh::kStoreUnavailable);
  EXPECT_EQ(tiles_.Uninstall(kLearner, P("Course"), {}).error().reason, mesh::kStoreUnavailable);

  std::stop_source stop;
  index_.about_tiles = [&](const auto&, const auto&) {
    stop.request_stop();
    return nullptr;
  };
  EXPECT_EQ(tiles_.Install(kLearner, P("Course"), stop.get_token()).error().reason, kCancelled);
  EXPECT_THAT(writes_.Take(), ElementsAre(kMarks));
}

TEST_P(AppTiles, ATileThatGoesAfterItWasListedIsNoErrorAndIsNotMadeAgain) {
  Install();
  index_.about_tiles = [&](const auto& truth, const auto& answer) {
    Must(mesh.Delete(kLearner, P(kTile), {}));
    answer(truth);
    return nullptr;
  };
  Must(tiles_.Record({kLearner, P("Course/One")}, {}));
  EXPECT_FALSE(Stored(kTile));
}

TEST_P(AppTiles, TwoViewersAtOnceKeepTheirIdentitiesWhateverThreadAnswers) {
  const Viewer tutor{.name = "tutor"};
  Install();
  Install(tutor);
  index_.about_tiles = [](const auto& truth, const auto& answer) {
    return std::make_shared<std::jthread>([=] { answer(truth); });
  };
  const auto browse = [&](const Viewer& viewer, const char* even, const char* odd) {
    for (int visit = 0; visit < 10; ++visit) Must(tiles_.Record({viewer, P(visit % 2 ? odd : even)}, {}));
  };
  auto other = std::async(std::launch::async, browse, tutor, "Course/Two", "Course/Two");
  browse(kLearner, "Course/One", "Course/Two/Exercise");
  other.get();

  EXPECT_THAT(writes_.Take(),
              testing::AllOf(testing::SizeIs(40), testing::Each(testing::MatchesRegex(
                                                      "learner [a-z]+ ~learner/.*|tutor [a-z]+ ~tutor/.*"))));
  EXPECT_EQ(Stored(kTile)->node.name, "Weaving · 2/3");
  EXPECT_EQ(Stored("~tutor/_App/Course")->node.name, "Weaving · 1/3");
  EXPECT_EQ(Stored("~tutor/_App/Course")->last_modified_by, "tutor");
}

TEST_P(AppTiles, APageSkimmedPastWritesNothing) {
  Install();
  Open("Course/Two");
  Pass(kDwell - 1ns);
  Open("Course/One");
  Pass(kDwell - 1ns);
  EXPECT_THAT(writes_.Take(), IsEmpty());
  Pass(1ns);
  EXPECT_THAT(writes_.Take(), ElementsAre(kMarks, kStamps));
}

TEST_P(AppTiles, ADwellOutlastsAReloadAnotherPackageAndAnotherViewer) {
  Open("Course/One");
  Pass(kDwell / 2);
  Open("Course/One");
  dwells_.Open({kLearner, P("Other/Page")});
  dwells_.Open({{.name = "tutor"}, P("Course/Two")});
  Pass(kDwell / 2);
  EXPECT_THAT(writes_.Take(), ElementsAre(kMarks));
}

TEST_P(AppTiles, InstallingAgainMendsTheTileAndKeepsItsProgressEvenIfTheIndexLags) {
  Install();
  Read("Course/One");
  const mesh::Node stamped = Stored(kTile)->node;
  for (const bool listed : {true, false}) {
    AnswerWith({listed});
    Must(mesh.Put(kLearner,
                  {{.path = P(kTile), .name = stamped.name, .content = R"({"openPath":"Course/One"})"}}, {}));
    Install();
    EXPECT_TRUE(SaysTheSame(Stored(kTile)->node, stamped)) << listed;
  }
}

TEST_P(AppTiles, UninstallDeletesOnlyWhatTheIndexLists) {
  Install();
  Must(tiles_.Uninstall(kLearner, P("Course"), {}));
  Must(tiles_.Uninstall(kLearner, P("Course"), {}));
  EXPECT_THAT(writes_.Take(), ElementsAre("learner deletes ~learner/_App/Course"));
  EXPECT_FALSE(Stored(kTile));
}

TEST_P(AppTiles, OnlyAReadablePageCanBeVisited) {
  const auto refusal = [&](std::string_view path) {
    return tiles_.CheckVisit(kLearner, P(path), {}).error().reason;
  };
  for (const auto* other : {"Course", "Course/_Access/Public", "Course/Quiz", "Course/Quiz/Source/Quiz",
                            "Course/Quiz/Source/Area"}) {
    EXPECT_EQ(refusal(other), kNotAPage) << other;
  }
  EXPECT_EQ(refusal("Course/Answers/One"), mesh::kNodeNotFound);
  EXPECT_EQ(refusal("Course/Three"), mesh::kNodeNotFound);
}

}  // namespace
}  // namespace weft::apps
