#include "tests/support/git_objects.h"

#include <fmt/format.h>

#include "base/text.h"
#include "tests/support/process.h"

namespace weft::test {

std::string WriteObject(const GitRepo& repo, const std::string& type, const std::string& bytes) {
  return std::string(
      Trim(Sh({"git", "--git-dir", repo / ".git", "hash-object", "-w", "--literally", "--stdin", "-t", type},
              bytes)));
}

std::string WriteTree(const GitRepo& repo, const std::vector<RawEntry>& entries) {
  std::string bytes;
  for (const RawEntry& entry : entries) {
    bytes += entry.mode + ' ' + entry.name + '\0';
    for (std::size_t i = 0; i < entry.hash.size(); i += 2) {
      bytes += static_cast<char>(std::stoi(entry.hash.substr(i, 2), nullptr, 16));
    }
  }
  return WriteObject(repo, "tree", bytes);
}

std::string CommitTree(const GitRepo& repo, const std::string& tree) {
  std::string commit = repo.Git({"commit-tree", "-m", "Change", tree});
  repo.Git({"update-ref", "refs/heads/main", commit});
  return commit;
}

std::string WriteFanOut(const GitRepo& repo, const std::string& bottom, int levels) {
  std::string tree = bottom;
  for (int level = 0; level < levels; ++level) {
    std::vector<RawEntry> folders;
    for (int i = 0; i < 10; ++i) folders.push_back({"40000", fmt::format("F{}", i), tree});
    tree = WriteTree(repo, folders);
  }
  return tree;
}

std::string CommitDeepFile(const GitRepo& repo, int depth) {
  std::string name;
  for (int i = 0; i < depth; ++i) name += "d/";
  Sh({"git", "--git-dir", repo / ".git", "-c", "core.maxTreeDepth=100000", "fast-import", "--quiet",
      "--force"},
     fmt::format("commit refs/heads/main\ncommitter editor <editor@example.com> 0 +0000\ndata 0\n"
                 "M 100644 inline {}Page.md\ndata 4\ntext\n",
                 name));
  return repo.Git({"rev-parse", "main"});
}

}  // namespace weft::test
