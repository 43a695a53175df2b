#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <random>
#include <thread>

#include "e2e/support/weft.h"
#include "mesh/records.h"
#include "tests/support/expect.h"
#include "tests/support/stores.h"
#include "tests/support/workspace.h"

namespace weft::test::crash_test {
namespace {

constexpr int kNodes = 12'000;

// Two branches that share four fifths of their paths, and none of their nodes.
void MakeBranches(const GitRepo& repo) {
  std::string stream;
  for (const auto& [branch, first] : {std::pair{"one", 0}, {"two", kNodes / 5}}) {
    stream +=
        fmt::format("commit refs/heads/{}\ncommitter test <test@example.invalid> 1 +0000\ndata 0\n", branch);
    for (int i = first; i < first + kNodes; ++i) {
      const auto text =
          fmt::format(R"({{"nodeType":"Markdown","name":"{}","content":"{:0500}"}})", branch, i);
      stream += fmt::format("M 644 inline P/{}/{}.json\ndata {}\n{}\n", i / 500, i, text.size(), text);
    }
  }
  Sh({"git", "-C", repo.path(), "fast-import", "--quiet"}, stream);
}

class Crash : public OnEachStore {
 protected:
  [[nodiscard]] Command Sync(const std::string& branch) const {
    return {
        {WeftBinary(), "sync", repo_.path(), "--ref", branch, "--name", "big", "--store", store_.location()}};
  }

  // The branch that the store holds, having checked that its nodes and its baseline agree on that.
  std::string WholeBranch() {
    std::map<std::string, int> by_name;
    Must(mesh::ForEachNode(*Must(store_->Read()), {.anchor = P("P"), .scope = mesh::Scope::kDescendants},
                           [&](const mesh::StoredNode& stored) { return ++by_name[stored.node.name] > 0; }));
    EXPECT_THAT(by_name, testing::ElementsAre(testing::Pair(testing::_, kNodes)));
    const std::string branch = by_name.begin()->first;
    EXPECT_EQ(WeftJson({"status", "big", "--store", store_.location()})["status"]["baseline"],
              repo_.Git({"rev-parse", branch}));
    return branch;
  }

  GitRepo repo_;
};
INSTANTIATE_TEST_SUITE_P(, Crash, EachStore(), testing::PrintToStringParamName());

TEST_P(Crash, KillAtAnyMomentLeavesOneWholeRevisionAndTheNextStartConverges) {
  MakeBranches(repo_);
  ASSERT_EQ(Must(RunCommand(Sync("two"))).code, 0);
  const auto start = std::chrono::steady_clock::now();
  ASSERT_EQ(Must(RunCommand(Sync("one"))).code, 0);
  const auto whole_pass = std::chrono::steady_clock::now() - start;

  std::mt19937 random(1);
  std::string held = "one";
  int interrupted = 0;
  for (int round = 0; round < 10; ++round) {
    Process pass(Sync(held == "one" ? "two" : "one"));
    std::this_thread::sleep_for(whole_pass * (round * 11 + random() % 11) / 100);
    interrupted += pass.Stop(SIGKILL) == 128 + SIGKILL;
    held = WholeBranch();
  }
  EXPECT_GT(interrupted, 0);
  const std::string other = held == "one" ? "two" : "one";
  ASSERT_EQ(Must(RunCommand(Sync(other))).code, 0);
  EXPECT_EQ(WholeBranch(), other);
}

}  // namespace
}  // namespace weft::test::crash_test
