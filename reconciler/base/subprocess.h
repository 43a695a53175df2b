#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/file.h"
#include "base/result.h"

namespace weft {

struct Command {
  std::vector<std::string> arguments;  // The first is looked up on PATH. No shell is involved.
  std::map<std::string, std::optional<std::string>> environment;  // Laid over ours; nullopt removes.
  std::filesystem::path directory;
  std::string input;
  Duration timeout = std::chrono::minutes(5);
};

struct Exit {
  int code = 0;  // 128 + N after signal N.
  std::string out;
  std::string err;  // Its end, at least a mebibyte, when there is more.
};

// A file for a command to read, which only this user may open and which never reaches a disk.
Result<Descriptor> FileInMemory(std::string_view bytes);

// A running command, in a process group of its own. The group is killed when this goes, and also when our
// own process dies, however it does.
class Child {
 public:
  // Stdout and stderr go to the two descriptors. The command's timeout is left to the caller.
  static Result<std::unique_ptr<Child>> Start(const Command& command, int out, int err);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] pid_t pid() const { return pid_; }
  // The exit code as in Exit, or nullopt while it runs.
  std::optional<int> Poll();
  int Wait();

 private:
  Child() = default;
  void Reap(int flags);

  Descriptor lifeline_;  // The group's leader kills the group when this closes.
  pid_t leader_ = -1;
  pid_t pid_ = -1;
  std::optional<int> code_;
};

// Runs a command in a process group of its own, and leaves none of the group behind. It fails only when the
// command cannot start, times out (kTimeout) or is stopped (kCancelled).
Result<Exit> RunCommand(const Command& command, std::stop_token stop = {});

}  // namespace weft
