#include "metrics/process_series.h"

#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <ctime>
#include <filesystem>
#include <fstream>

namespace weft::metrics {
namespace {

const double kProcessStart =
    std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();

prometheus::MetricFamily Single(const char* name, const char* help, double value,
                                prometheus::MetricType type = prometheus::MetricType::Gauge) {
  prometheus::ClientMetric series;
  series.counter.value = series.gauge.value = value;
  return {name, help, type, {series}};
}

double CountEntries(const char* folder) {
  std::error_code error;
  double count = 0;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    ++count;
  }
  return count;
}

}  // namespace

std::vector<prometheus::MetricFamily> CollectProcessSeries() {
  double virtual_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages;
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  return {
      Single("process_cpu_seconds_total", "User and system CPU time.",
             static_cast<double>(std::clock()) / CLOCKS_PER_SEC, prometheus::MetricType::Counter),
      Single("process_resident_memory_bytes", "Resident memory.", resident_pages * page),
      Single("process_virtual_memory_bytes", "Virtual memory.", virtual_pages * page),
      Single("process_open_fds", "Open file descriptors.", CountEntries("/proc/self/fd")),
      Single("process_max_fds", "The limit on open file descriptors.",
             static_cast<double>(descriptors.rlim_cur)),
      Single("process_threads", "Threads.", CountEntries("/proc/self/task")),
      Single("process_start_time_seconds", "When the process started.", kProcessStart),
  };
}

}  // namespace weft::metrics
