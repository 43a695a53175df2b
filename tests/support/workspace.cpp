#include "tests/support/workspace.h"

#include "base/text.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace weft::test {

Workspace::Workspace() : folder_(Must(TempDir::Create())) {}

void Workspace::Write(const Files& files) const {
  // Staged elsewhere, so that nothing that lists or watches this folder sees a stray file.
  const TempDir staging = Must(TempDir::Create());
  for (const auto& [name, content] : files) {
    if (!content) std::filesystem::remove(path() / name);
  }
  for (const auto& [name, content] : files) {
    if (!content) continue;
    const auto target = path() / name;
    Must(WriteFile(staging.path() / "file", *content));
    std::filesystem::create_directories(target.parent_path());
    std::filesystem::rename(staging.path() / "file", target);
  }
}

GitRepo::GitRepo() { Git({"init", "--quiet", "--template=", "--initial-branch=main"}); }

std::string GitRepo::Commit(const Files& files) const {
  Write(files);
  Git({"add", "--all", "--force"});
  Git({"commit", "--quiet", "--allow-empty", "--message=Change"});
  return Git({"rev-parse", "HEAD"});
}

std::string GitRepo::Git(std::vector<std::string> arguments) const {
  // Neither the developer's settings nor the variables of a git hook that runs the tests may reach it.
  arguments.insert(
      arguments.begin(),
      {"env", "--unset=GIT_DIR", "--unset=GIT_WORK_TREE", "--unset=GIT_INDEX_FILE",
       "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "git", "-C", path(), "-c", "user.name=editor",
       "-c", "user.email=editor@example.com", "-c", "gc.auto=0", "-c", "maintenance.auto=false"});
  return std::string(Trim(Sh(std::move(arguments))));
}

}  // namespace weft::test
