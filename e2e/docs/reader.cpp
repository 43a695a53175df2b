#include "e2e/docs/reader.h"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <regex>

#include "e2e/docs/markdown.h"
#include "e2e/support/weft.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/workspace.h"

namespace weft::test {
namespace {

void CopyRepositoryTo(const Workspace& copy) {
  namespace fs = std::filesystem;
  for (const auto& entry : fs::directory_iterator(".")) {
    const std::string name = entry.path().filename();
    if (name == "build" || name.starts_with('.')) continue;
    fs::copy(name, copy / name, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  }
  fs::create_directory(copy / "build");
}

}  // namespace

std::string Reader::FailureIn(std::string_view markdown) const {
  std::string script;
  for (const CodeBlock& block : CodeBlocksIn(markdown)) {
    if (block.info == mark)
      script += fmt::format("cd \"$HOME\" && : the block at line {}\n{}", block.line, block.text);
  }
  if (script.empty()) return {};

  const Workspace copy;
  CopyRepositoryTo(copy);
  const std::string api = fmt::format("127.0.0.1:{}", FreePort());
  Must(WriteFile(copy / "build/weft",
                 fmt::format("#!/bin/sh\n"
                             "[ \"$1\" != run ] || set -- \"$@\" --api-addr {} --metrics-addr 127.0.0.1:{}\n"
                             "exec '{}' \"$@\"\n",
                             api, FreePort(), WeftBinary().string()),
                 0700));
  script = std::regex_replace(script, std::regex(R"(127\.0\.0\.1:8080)"), api);
  // What the image holds there is in the repository.
  script = std::regex_replace(script, std::regex("/usr/local/share/weft"), copy / "manifests");

  Command shell{
      .arguments = {"bash", "-euo", "pipefail", "-c",
                    "exec 2>&1; trap 'jobs -pr | xargs -r kill' EXIT; set -x\n" + before + "\n" + script},
      .environment = environment,
      .directory = copy.path(),
      .timeout = std::chrono::minutes(3)};
  shell.environment.insert({{"PATH", copy / "build" + ":" + std::getenv("PATH")},
                            {"HOME", copy.path()},
                            {"KUBECONFIG", std::nullopt},
                            {"WEFT_STORE", std::nullopt}});
  const Exit exit = Must(RunCommand(shell));
  return exit.code == 0 ? "" : exit.out + exit.err;
}

}  // namespace weft::test
