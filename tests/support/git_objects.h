#pragma once

#include <string>
#include <vector>

#include "tests/support/workspace.h"

// Writes git objects directly, for trees that no work tree could hold. Each gives the object's hash.
namespace weft::test {

struct RawEntry {
  std::string mode;  // "100644", "40000", ...
  std::string name;
  std::string hash;
};

std::string WriteObject(const GitRepo& repo, const std::string& type, const std::string& bytes);
// The entries are written as they are, in their order.
std::string WriteTree(const GitRepo& repo, const std::vector<RawEntry>& entries);
// Becomes the head of main, without a parent.
std::string CommitTree(const GitRepo& repo, const std::string& tree);

// `levels` of folders with ten equal subfolders each, and `bottom` in each of the last.
std::string WriteFanOut(const GitRepo& repo, const std::string& bottom, int levels);
// Commits one file below that many folders.
std::string CommitDeepFile(const GitRepo& repo, int depth);

}  // namespace weft::test
