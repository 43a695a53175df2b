#include "cli/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

namespace weft::cli {

ProgressBar::ProgressBar(const Clock& clock)
    : clock_(clock),
      next_(isatty(STDERR_FILENO) ? clock.Now() + std::chrono::milliseconds(500) : Instant::max()) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs("\r\033[K", stderr);
}

void ProgressBar::Show(sync::Phase phase, std::size_t done, std::size_t total) {
  constexpr std::size_t kWidth = 30;
  if (clock_.Now() < next_ || total == 0) return;
  next_ = clock_.Now() + std::chrono::milliseconds(100);
  drawn_ = true;
  fmt::print(stderr, "\r\033[K{:5} [{:{}}] {}/{}", NameOf(phase),
             std::string(std::min(done, total) * kWidth / total, '='), kWidth, done, total);
}

}  // namespace weft::cli
