#include "tests/bench/measure.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <stdexcept>
#include <thread>

#include "base/text.h"
#include "tests/support/expect.h"
#include "tests/support/workspace.h"

namespace weft::bench {
namespace {

using test::Must;

Sample TimeProcess(const Command& command) {
  const test::Workspace folder;
  const Descriptor out(open("/dev/null", O_WRONLY | O_CLOEXEC));
  const Descriptor err(open((folder / "err").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  std::unique_ptr<Child> child;
  const double seconds =
      SecondsOf([&] { (child = Must(Child::Start(command, out.get(), err.get())))->Wait(); });
  if (child->Wait() != 0) {
    throw std::runtime_error(fmt::format("`{}` exited with {}: {}", Join(command.arguments, " "),
                                         child->Wait(), Shortened(Must(ReadFile(folder / "err")), 2000)));
  }
  return {seconds};
}

// Through GNU time, since a child of this program would report this program's peak if that were higher.
Sample WeighProcess(Command command) {
  const test::Workspace folder;
  command.arguments.insert(command.arguments.begin(), {"time", "--format=%M", "--output=" + folder / "kib"});
  return {TimeProcess(command).seconds, std::stod(Must(ReadFile(folder / "kib"))) / 1024};
}

}  // namespace

std::vector<Sample> MeasureInTurns(const Settings& settings, const std::vector<Trial>& trials) {
  SkipWithout("time");
  std::vector<Sample> samples;
  for (const Trial& trial : trials) samples.push_back(trial(WeighProcess));
  // Short work is noisier, and cheap to repeat.
  const bool brief = std::ranges::all_of(samples, [](const Sample& sample) { return sample.seconds < 0.05; });
  std::vector<std::vector<double>> times(trials.size());
  for (int run = 0; run < settings.runs * (brief ? 5 : 1); ++run) {
    for (std::size_t i = 0; i < trials.size(); ++i) times[i].push_back(trials[i](TimeProcess).seconds);
  }
  for (std::size_t i = 0; i < trials.size(); ++i) samples[i].seconds = Percentile(times[i], 50);
  return samples;
}

Row Compare(const Settings& settings, const Side& work, const Side& reference, std::optional<double> target) {
  const auto samples = MeasureInTurns(settings, {work.trial, reference.trial});
  return {work.name, samples[0].seconds, reference.name, samples[1].seconds, target, samples[0].peak_mib};
}

Trial Running(Command command) {
  return [command = std::move(command)](const Meter& meter) { return meter(command); };
}

Command Shell(const std::string& script, std::vector<std::string> parameters) {
  parameters.insert(parameters.begin(), {"bash", "-euo", "pipefail", "-c", script, "bash"});
  return {.arguments = std::move(parameters)};
}

double SecondsOf(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return Seconds(std::chrono::steady_clock::now() - start);
}

double Percentile(std::vector<double> values, double percent) {
  std::ranges::sort(values);
  return values.at(static_cast<std::size_t>(std::ceil(percent / 100 * static_cast<double>(values.size()))) -
                   1);
}

double MemoryMib(pid_t pid, const std::string& field) {
  const std::string status = Must(ReadFile(fmt::format("/proc/{}/status", pid)));
  return std::stod(status.substr(status.find(field + ':') + field.size() + 1)) / 1024;
}

double CpuSeconds(pid_t pid) {
  const std::string stat = Must(ReadFile(fmt::format("/proc/{}/stat", pid)));
  const auto fields = Split(std::string_view(stat).substr(stat.rfind(") ") + 2), ' ');
  double ticks = 0;
  for (const int field : {11, 12, 13, 14})
    ticks += std::stod(std::string(fields.at(field)));  // utime to cstime.
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

void Require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error("expected " + what);
}

void Await(const std::string& what, const std::function<bool()>& holds, std::chrono::milliseconds pause) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(5);
  while (!holds()) {
    Require(std::chrono::steady_clock::now() < deadline, what + " within five minutes");
    std::this_thread::sleep_for(pause);
  }
}

void SkipWithout(const std::string& program) {
  if (!RunCommand({.arguments = {program, "--version"}})) throw Skipped{program + " is not installed"};
}

std::string Grouped(int count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", Grouped(count / 1000), count % 1000);
}

}  // namespace weft::bench
