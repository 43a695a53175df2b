#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/subprocess.h"
#include "tests/bench/bench.h"

namespace weft::bench {

struct Sample {
  double seconds = 0;
  std::optional<double> peak_mib;
};

// Runs a whole process, which has to succeed, and drops its output.
using Meter = std::function<Sample(Command)>;
// Prepares, untimed, and then measures once.
using Trial = std::function<Sample(const Meter&)>;

// The median time of each trial. They take turns, so that a drift of the machine reaches all alike. A first
// round warms the caches and gives the peak memory.
std::vector<Sample> MeasureInTurns(const Settings& settings, const std::vector<Trial>& trials);

struct Side {
  std::string name;
  Trial trial;
};
Row Compare(const Settings& settings, const Side& work, const Side& reference,
            std::optional<double> target = {});

Trial Running(Command command);
Command Shell(const std::string& script, std::vector<std::string> parameters);

double SecondsOf(const std::function<void()>& work);
double Percentile(std::vector<double> values, double percent);

// Of a running process. `field` is VmRSS, or VmHWM for the peak.
double MemoryMib(pid_t pid, const std::string& field);
// With that of the children it has waited for.
double CpuSeconds(pid_t pid);

// A figure is worth nothing if the work was not done, so these throw.
void Require(bool holds, const std::string& what);
void Await(const std::string& what, const std::function<bool()>& holds,
           std::chrono::milliseconds pause = std::chrono::milliseconds(5));
void SkipWithout(const std::string& program);

// "100,000"
std::string Grouped(int count);

}  // namespace weft::bench
