#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include "mesh/query.h"
#include "mesh/viewer.h"

namespace weft::mesh {

// The last few answers, each good for the one position of the log at which it was read. Every action of a
// burst asks for the same listing. Thread-safe.
class RecentPages {
 public:
  struct Question {
    Viewer viewer;
    std::string query;
    Position head = 0;

    bool operator==(const Question&) const = default;
  };
  using Answer = std::shared_ptr<const Result<Page>>;

  // Null when there is none.
  Answer Find(const Question& question) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [asked, answer] : answers_) {
      if (asked == question) return answer;
    }
    return nullptr;
  }

  void Keep(Question question, Answer answer) {
    constexpr std::size_t kKept = 8;
    const std::scoped_lock lock(mutex_);
    if (answers_.size() == kKept) answers_.pop_back();
    answers_.emplace_front(std::move(question), std::move(answer));
  }

  void Clear() {
    const std::scoped_lock lock(mutex_);
    answers_.clear();
  }

 private:
  std::mutex mutex_;
  std::deque<std::pair<Question, Answer>> answers_;
};

}  // namespace weft::mesh
