#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "store/open.h"
#include "tests/sync/harness.h"

namespace weft::sync::convergence_test {
namespace {

// Makes commits over a few names, chosen so that paths, types and spellings collide.
class RandomHistory {
 public:
  RandomHistory(std::uint32_t seed, const test::GitRepo& repo) : random_(seed), repo_(repo) {}

  void Commit() {
    const Files before = files_;
    const auto move = random_() % 10;
    if (move == 0 && !past_.empty()) {
      files_ = Pick(past_);
    } else if (move <= 3) {
      Mend();
    } else {
      for (auto changes = 1 + random_() % 4; changes > 0; --changes) ChangeOneFile();
    }
    Files commit = files_;
    for (const auto& [name, text] : before) commit.try_emplace(name, std::nullopt);
    repo_.Commit(commit);
    past_.push_back(files_);
    if (move == 9) Rewrite();
  }

 private:
  template <class T>
  T Pick(const std::vector<T>& options) {
    return options[random_() % options.size()];
  }

  std::string Name() {
    return Pick<std::string>({"A/", "A/", "A/", "a/", "B/"}) +
           Pick<std::string>({"T", "U", "x", "X", "y", "x/index", "index", "T/Source/s", "content/z"}) +
           Pick<std::string>({".json", ".json", ".json", ".yaml", ".md"});
  }

  std::string Text() {
    if (random_() % 8 == 0) return Pick<std::string>({"{", "{}"});
    return Of(Pick<std::string>({"Markdown", "Markdown", "NodeType", "NodeType", "A/T", "B/U", "P/A/T"}),
              std::to_string(random_() % 3));
  }

  void ChangeOneFile() {
    const auto existing =
        files_.empty() ? files_.end() : std::next(files_.begin(), random_() % files_.size());
    const auto move = existing == files_.end() ? 0 : random_() % 5;
    if (move <= 1) files_[Name()] = Text();
    if (move == 2) existing->second = Text();
    if (move < 3) return;
    const auto text = files_.extract(existing).mapped();
    if (move == 4) files_[Name()] = text;
  }

  // Takes out what is most likely to leave an open item.
  void Mend() {
    std::set<std::string> stems;
    std::erase_if(files_, [&](const auto& file) {
      std::string stem = FoldCase(file.first.substr(0, file.first.rfind('.')));
      if (stem.ends_with("/index")) stem.resize(stem.rfind('/'));
      return !stems.insert(stem).second;
    });
    for (auto& [name, text] : files_) {
      if (text->size() < 3 || text->contains('/')) text = Page("mended");
    }
  }

  // Replaces all history by one commit, so that the baseline is gone.
  void Rewrite() {
    repo_.Git({"update-ref", "HEAD", repo_.Git({"commit-tree", "-m", "rewritten", "HEAD^{tree}"})});
    repo_.Git({"reflog", "expire", "--expire=now", "--all"});
    repo_.Git({"prune"});
  }

  std::mt19937 random_;
  const test::GitRepo& repo_;
  Files files_;
  std::vector<Files> past_;
};

bool HasOpenItems(const Report& report) {
  return std::ranges::any_of(kItemKinds, [&](auto kind) { return !Listed(report, kind).empty(); });
}

class Convergence : public testing::TestWithParam<test::StoreKind> {};
INSTANTIATE_TEST_SUITE_P(, Convergence, test::EachStore(), testing::PrintToStringParamName());

TEST_P(Convergence, IncrementalPassesEndInTheNodesOfAFirstImport) {
  const char* wanted = std::getenv("WEFT_HISTORIES");
  const std::uint32_t histories = wanted ? std::stoul(wanted) : 9;
  int compared = 0;
  for (std::uint32_t seed = 0; seed < histories; ++seed) {
    const test::TestStore store(GetParam());
    Source source(*store, "team/main", seed % 3 == 0 ? "P" : "");
    source.spec.max_prune_percent = 100;
    if (seed % 4 == 3) source.spec.directory = std::exchange(source.spec.url, "");
    RandomHistory history(seed + (GetParam() == test::StoreKind::kSqlite ? 0 : 1'000'000), source.repo);

    for (int step = 0; step < 16; ++step) {
      SCOPED_TRACE(fmt::format("history {}, commit {}", seed, step));
      history.Commit();
      const Report report = source.Sync();
      ASSERT_EQ(report.error, std::nullopt) << report.error->message;
      ASSERT_EQ(report.state.Nodes(), std::ssize(Nodes(*store).Paths()));

      const auto fresh_store =
          Must(store::Open(std::string(store::kScratchLocation), store::IfMissing::kCreate));
      source::Repositories repositories({});
      const Report fresh = Attempt(*fresh_store, repositories, {}, source.MakeRequest(), Intent::kImport);
      ASSERT_EQ(report.state.census.skipped, fresh.state.census.skipped);
      ASSERT_EQ(report.state.census.by_spelling, fresh.state.census.by_spelling);
      if (HasOpenItems(report) || HasOpenItems(fresh)) continue;
      ASSERT_EQ(Nodes(*store).Dump(), Nodes(*fresh_store).Dump());
      ++compared;
    }
  }
  EXPECT_GT(compared, histories * 4) << "too few revisions were free of open items to show anything";
}

}  // namespace
}  // namespace weft::sync::convergence_test
