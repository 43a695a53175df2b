#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/subprocess.h"

namespace weft::test {

// A server or other program in the background. It is killed, with its process group, when this goes.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] pid_t pid() const { return child_->pid(); }
  void Signal(int signal) const;
  bool Running();
  // Waits for the end, and gives the exit code as in Exit.
  int Wait();
  // Signal, then Wait.
  int Stop(int signal);
  // Stdout and stderr so far.
  [[nodiscard]] std::string Log() const;

 private:
  TempDir folder_;
  std::unique_ptr<Child> child_;
};

// Runs a program that has to succeed, and gives its stdout.
std::string Sh(std::vector<std::string> arguments, std::string input = {});

// A loopback port that nothing is using, and that no other call has given.
int FreePort();

}  // namespace weft::test
