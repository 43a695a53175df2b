#pragma once

#include <string>
#include <string_view>

#include "base/subprocess.h"

namespace weft::test {

// Someone who follows a page, in a copy of the repository with `weft` on the PATH.
struct Reader {
  std::string mark = "sh test";  // What follows the fence of the blocks to run.
  std::string before;            // Commands for what the page takes as given.
  decltype(Command::environment) environment;

  // Runs the blocks in one shell, each from the top of the copy, and gives the transcript if one fails.
  // Free ports stand in for the default ones.
  [[nodiscard]] std::string FailureIn(std::string_view markdown) const;
};

}  // namespace weft::test
