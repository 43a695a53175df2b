#pragma once

#include "base/clock.h"
#include "sync/tally.h"

namespace weft::cli {

// Draws on stderr, if that is a terminal and the pass is long enough to wonder about, and wipes itself.
class ProgressBar {
 public:
  explicit ProgressBar(const Clock& clock);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void Show(sync::Phase phase, std::size_t done, std::size_t total);

 private:
  const Clock& clock_;
  Instant next_;
  bool drawn_ = false;
};

}  // namespace weft::cli
