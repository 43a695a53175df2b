#include "kube/watcher.h"

#include "tests/kube/scripted_transport.h"
#include "tests/support/expect.h"

namespace weft::test::watcher_test {
namespace {

using kube::Response;
using testing::HasSubstr;

struct Diary final : kube::Watcher::Sink {
  void Begin() override { text += "("; }
  void Listed(Json& object) override { text += kube::TextAt(object, "/name"); }
  void Commit() override { text += ")"; }
  void Changed(Json& object) override { text += "+" + kube::TextAt(object, "/name"); }
  void Removed(Json& object) override { text += "-" + kube::TextAt(object, "/name"); }
  void Failed(const Error&) override { text += "!"; }
  std::string text;
};

Response Page(const std::string& name, const std::string& version, const std::string& next = "") {
  return {200, DumpJson({{"metadata", {{"resourceVersion", version}, {"continue", next}}},
                         {"items", Json::array({{{"name", name}}})}})};
}

std::string Event(const std::string& type, const std::string& name, const std::string& version) {
  return DumpJson(
             {{"type", type}, {"object", {{"name", name}, {"metadata", {{"resourceVersion", version}}}}}}) +
         '\n';
}

std::string Follow(const std::shared_ptr<ScriptedTransport>& server, int steps) {
  Diary diary;
  kube::Watcher watcher(kube::Client(server), {"weft.dev/v1alpha1", "syncsources", "shop"}, "", diary);
  for (int step = 0; step < steps; ++step) std::ignore = watcher.Step({});
  return diary.text;
}

TEST(Watcher, WatchesFromTheListAndThenFromTheLastBookmark) {
  const auto server = Answering({Page("a", "5", "more"), Page("b", "5"),
                                 Response{200, Event("MODIFIED", "a", "6") + Event("BOOKMARK", "", "9")},
                                 Response{200, Event("DELETED", "b", "10")}});
  EXPECT_EQ(Follow(server, 3), "(ab)+a-b");
  EXPECT_THAT(server->requests()[2].target,
              HasSubstr("resourceVersion=5&allowWatchBookmarks=true&timeoutSeconds="));
  EXPECT_THAT(server->requests()[3].target, HasSubstr("resourceVersion=9&"));
}

TEST(Watcher, AListThatFailsOnItsSecondPageIsNeverCommitted) {
  EXPECT_EQ(Follow(Answering({Page("a", "5", "more"), Response{410}, Page("b", "6")}), 2), "(a!(b)");
}

TEST(Watcher, ListsAgainAfterAnExpiredVersionOrALostConnection) {
  const auto server = Answering({Page("a", "5"),
                                 Response{200, R"({"type":"ERROR","object":{"code":410}})"
                                               "\n"},
                                 Page("b", "8"), Fail(kube::kUnavailable, "lost"), Page("c", "9")});
  EXPECT_EQ(Follow(server, 5), "(a)!(b)!(c)");
}

TEST(Watcher, ListsAgainAfterAWatchThatSaidNothing) {
  EXPECT_EQ(Follow(Answering({Page("a", "5"), Response{200}, Page("b", "2")}), 3), "(a)(b)");
}

}  // namespace
}  // namespace weft::test::watcher_test
