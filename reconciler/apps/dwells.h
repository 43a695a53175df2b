#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "apps/tiles.h"
#include "base/clock.h"

namespace weft::apps {

// Records a visit once its viewer has stayed on the page. Dwells live in this process, and those that are
// still running when it stops are dropped. Thread-safe.
class Dwells {
 public:
  Dwells(Tiles& tiles, const Clock& clock, Duration length);

  // Cancels the viewer's dwell on another page of the same package. On the same page, that dwell goes on.
  void Open(Visit visit);
  // Returns when every dwell that has ended is recorded. A thread of its own calls it as they end.
  void Settle();

 private:
  using Place = std::pair<std::string, mesh::Path>;  // A user in a package.
  struct Dwell {
    Visit visit;
    Instant ends;
  };

  std::optional<Visit> TakeEnded();
  void SettleAsTheyEnd(const std::stop_token& stop);

  Tiles& tiles_;
  const Clock& clock_;
  const Duration length_;
  std::mutex settling_;
  std::mutex mutex_;
  std::condition_variable_any opened_;
  std::list<Dwell> dwells_;  // In the order in which they end.
  std::map<Place, std::list<Dwell>::iterator> latest_;
  std::stop_source stop_;
  std::jthread thread_;
};

}  // namespace weft::apps
