#include "sync/source_reconciler.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sync/status.h"
#include "tests/sync/harness.h"

namespace weft::sync::source_reconciler_test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

// One resource, changed by the test, so that it can stage a race.
class OneSource final : public resource::Feed, public resource::Secrets {
 public:
  void Apply(const std::string& spec, const std::string& requested_at = "") {
    auto document = std::make_shared<Document>(Must(ParseYaml("spec: " + spec)).front());
    if (manifest.document && *manifest.document->value != *document->value) ++manifest.generation;
    manifest.document = std::move(document);
    manifest.annotations[std::string(resource::kRequestedAtAnnotation)] = requested_at;
    listeners_.Notify(manifest.key);
  }

  [[nodiscard]] std::optional<resource::Manifest> Find(const resource::Key&) const override {
    return manifest;
  }
  [[nodiscard]] std::vector<resource::Key> Keys() const override { return {manifest.key}; }
  [[nodiscard]] bool Complete() const override { return true; }
  [[nodiscard]] std::optional<std::string> Coverage(std::string_view) const override { return "test"; }
  Subscription OnChange(std::function<void(const resource::Key&)> listener) override {
    return listeners_.Add(std::move(listener));
  }
  Result<> WriteStatus(const resource::Manifest&, const Json& status) override {
    ++status_writes;
    manifest.status = std::make_shared<Json>(status);
    return {};
  }
  Result<> SetFinalizer(const resource::Manifest&, bool) override { return {}; }
  void Emit(const resource::Manifest&, const resource::Event& event) override {
    events.push_back(event.reason);
  }
  Result<std::optional<resource::Secret>> Get(const resource::Key&) override { return std::nullopt; }

  resource::Manifest manifest{.key = {"team", "main"}, .uid = "1"};
  int status_writes = 0;
  Strings events;

 private:
  Listeners<const resource::Key&> listeners_;
};

class Reconciling : public testing::Test {
 protected:
  Reconciling() {
    repo_.Commit({{"P/a.json", Page()}});
    feed_.Apply(Spec());
  }
  [[nodiscard]] std::string Spec(std::string_view more = "") const {
    return fmt::format("{{url: '{}', {}}}", repo_.url(), more);
  }
  resource::Next Reconcile() { return reconciler_.Reconcile(feed_.manifest.key, {}); }
  resource::SyncSourceStatus Status() { return resource::ReadSyncSourceStatus(feed_.manifest.status.get()); }
  std::string ReadyReason() { return ReadyCondition(Status())->reason; }

  test::GitRepo repo_;
  test::TestStore store_;
  test::FaultyStore faulty_{*store_};
  test::ManualClock clock_;
  metrics::Registry metrics_;
  mesh::BuiltinTypes builtin_;
  mesh::ChangeFeed changes_{*store_};
  OneSource feed_;
  source::Repositories repositories_{{}};
  std::function<void()> before_fetch_;
  SourceReconciler reconciler_{{clock_, metrics_, builtin_, faulty_, changes_, feed_, feed_, repositories_,
                                [](const resource::Key&) {},
                                [this](const auto&, const auto&) {
                                  if (before_fetch_) std::exchange(before_fetch_, {})();
                                }}};
};

TEST_F(Reconciling, FetchesAtItsIntervalAndWritesStatusOnlyWhenItChanges) {
  EXPECT_EQ(std::get<resource::RunAfter>(Reconcile()).delay, 1min);
  clock_.Advance(1min);
  std::ignore = Reconcile();
  EXPECT_EQ(feed_.status_writes, 1);

  const std::string commit = repo_.Commit({{"P/b.json", Of("Else/Where")}});
  clock_.Advance(20s);
  EXPECT_EQ(std::get<resource::RunAfter>(Reconcile()).delay, 40s);
  EXPECT_NE(Status().baseline, commit);
  clock_.Advance(40s);
  std::ignore = Reconcile();
  EXPECT_EQ(Status().baseline, commit);
  EXPECT_THAT(feed_.events, ElementsAre("Imported", "ImportedWithBlockedCreates", "BlockedCreates"));
}

TEST_F(Reconciling, ChangeThatComesJustAsAFetchStartsGetsItsOwnPass) {
  before_fetch_ = [&] { feed_.Apply(Spec(), "now"); };
  std::ignore = Reconcile();
  before_fetch_ = [&] { feed_.Apply(Spec("partition: Q"), "now"); };
  std::ignore = Reconcile();
  EXPECT_EQ(Status().last_handled_reconcile_at, "now");
  std::ignore = Reconcile();
  EXPECT_TRUE(Nodes(*store_).Find("Q/P/a"));
}

TEST_F(Reconciling, StoreThatIsDownIsRetriedAndStatusKeepsTheBaseline) {
  std::ignore = Reconcile();
  const auto before = Status();
  faulty_.FailEverything();
  clock_.Advance(1min);
  EXPECT_TRUE(std::holds_alternative<resource::Retry>(Reconcile()));
  EXPECT_EQ(ReadyReason(), "StoreUnavailable");
  EXPECT_EQ(Status().baseline, before.baseline);
  EXPECT_EQ(Status().nodes, before.nodes);
  faulty_.Heal();
  EXPECT_TRUE(std::holds_alternative<resource::RunAfter>(Reconcile()));
  EXPECT_TRUE(ReadyCondition(Status())->status);
}

TEST_F(Reconciling, BadSpecStallsAMissingSecretRetriesAndSuspensionRests) {
  feed_.Apply(Spec("syncMode: Never"));
  EXPECT_TRUE(std::holds_alternative<resource::Stalled>(Reconcile()));
  EXPECT_EQ(ReadyReason(), "InvalidSpec");
  feed_.Apply(Spec("secretRef: {name: git}"));
  EXPECT_TRUE(std::holds_alternative<resource::Retry>(Reconcile()));
  EXPECT_EQ(ReadyReason(), "SecretNotFound");
  feed_.Apply(Spec("suspend: true"));
  EXPECT_TRUE(std::holds_alternative<resource::Done>(Reconcile()));
  EXPECT_FALSE(Nodes(*store_).Find("P"));
  feed_.Apply(Spec());
  std::ignore = Reconcile();
  EXPECT_EQ(ReadyReason(), "Imported");
}

TEST_F(Reconciling, RequestedPassIsAnsweredOnlyByALaterFetch) {
  SourceTracker& tracker = reconciler_.tracker();
  EXPECT_TRUE(tracker.Busy("team"));
  EXPECT_FALSE(tracker.Busy("other"));
  std::ignore = Reconcile();
  EXPECT_FALSE(tracker.Busy("team"));
  const std::string commit = repo_.Commit({{"P/b.json", Page()}});
  const auto ticket = tracker.RequestPass(feed_.manifest.key);
  EXPECT_TRUE(
      std::holds_alternative<SourceProgress::Waiting>(tracker.StandingOf(feed_.manifest.key, ticket)));
  std::ignore = Reconcile();
  EXPECT_EQ(std::get<SourceProgress::Synced>(tracker.StandingOf(feed_.manifest.key, ticket)).revision,
            commit);
}

}  // namespace
}  // namespace weft::sync::source_reconciler_test
