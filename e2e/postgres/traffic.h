#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <thread>

#include "e2e/postgres/site.h"

namespace weft::test {

// Each commit is a generation. It renames every item, and replaces one type and its instances by the next, so
// that any part of a pass differs from every whole one.
Files GenerationFiles(int generation);

// Names by path.
using Listing = std::map<std::string, std::string>;

// Writes and reads through the API without pause, and reports as test failures what must never be seen.
class Traffic {
 public:
  // `current` gives the operator that was started last, which may be dead.
  explicit Traffic(std::function<std::shared_ptr<Operator>()> current);

  // Stops, and checks that the partition is that generation plus every acknowledged write, and nothing else.
  void Verify(int generation);
  [[nodiscard]] int generation_seen() const { return generation_seen_; }
  [[nodiscard]] int acknowledged() const { return acknowledged_; }
  [[nodiscard]] std::string Summary() const;

 private:
  // A write that got no answer may or may not have been made.
  using Possible = std::set<std::string>;
  void Write(int serial);
  void Read();

  std::function<std::shared_ptr<Operator>()> current_;
  std::map<std::string, Possible> written_;
  std::atomic<int> generation_seen_ = -1;
  std::atomic<int> acknowledged_ = 0;
  std::atomic<int> unanswered_ = 0;
  std::atomic<int> reads_ = 0;
  std::atomic<int> generations_ = 0;
  std::jthread writer_;
  std::jthread reader_;
};

}  // namespace weft::test
