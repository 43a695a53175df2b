#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/clock.h"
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
  std::string err;
};

// Runs a command in a process group of its own, and leaves none of the group behind. It fails only when the
// command cannot start, times out (kTimeout) or is stopped (kCancelled).
Result<Exit> RunCommand(const Command& command, std::stop_token stop = {});

}  // namespace weft
