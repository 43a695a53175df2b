#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "mesh/reads.h"

namespace weft::action {

inline constexpr std::size_t kHomePageRows = 500;

// What to ask the index about a reference. Pure.
class Question {
 public:
  Question(mesh::Path reference, std::span<const mesh::Path> homes);

  [[nodiscard]] const mesh::Path& reference() const { return reference_; }
  // The paths that the reference can name.
  [[nodiscard]] const std::vector<mesh::Path>& candidates() const { return candidates_; }
  // One for each candidate, then one for each home.
  [[nodiscard]] const std::vector<mesh::Query>& queries() const { return queries_; }
  // The one place where a path and a bare id differ once the index has answered.
  [[nodiscard]] bool IsAnsweredBy(const mesh::Path& listed) const;
  // A line for each query.
  [[nodiscard]] std::string Asked() const;

 private:
  mesh::Path reference_;
  std::vector<mesh::Path> candidates_;
  std::vector<mesh::Query> queries_;
};

// One asking of every query.
class Lookup {
 public:
  // `on_answer` is called, on any thread, if the answer comes after the constructor has returned.
  Lookup(mesh::Index& index, const Question& question, std::function<void()> on_answer);

  // Every path listed, or the first failure. Nullopt while neither is known. It is given once.
  [[nodiscard]] std::optional<Result<std::vector<mesh::Path>>> TakeAnswer();

 private:
  void Take(std::size_t query, const Result<mesh::Page>& page);
  [[nodiscard]] bool Answered() const { return !listed_ || unanswered_.empty(); }

  std::mutex mutex_;
  std::set<std::size_t> unanswered_;
  Result<std::vector<mesh::Path>> listed_;
  std::function<void()> on_answer_;
  std::vector<Subscription> asks_;
};

}  // namespace weft::action
