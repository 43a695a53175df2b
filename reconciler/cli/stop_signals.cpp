#include "cli/stop_signals.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <thread>

namespace weft::cli {

std::stop_token StopOnSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  std::stop_source source;
  std::thread([signals, source] {
    int signal = 0;
    sigwait(&signals, &signal);
    source.request_stop();
    // Whatever is still waiting then, such as a call to a silent database, has committed nothing.
    constexpr timespec kPatience{.tv_sec = 4, .tv_nsec = 500'000'000};
    TEMP_FAILURE_RETRY(sigtimedwait(&signals, nullptr, &kPatience));
    std::_Exit(128 + signal);
  }).detach();
  return source.get_token();
}

}  // namespace weft::cli
