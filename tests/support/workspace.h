#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include <vector>
#include "base/file.h"

namespace weft::test {

// File contents by name. Nullopt removes the file.
using Files = std::map<std::string, std::optional<std::string>>;

// A temporary folder.
class Workspace {
 public:
  Workspace();
  [[nodiscard]] const std::filesystem::path& path() const { return folder_.path(); }
  [[nodiscard]] std::string operator/(std::string_view name) const { return path() / name; }
  // Each file is replaced in one step.
  void Write(const Files& files) const;

 private:
  TempDir folder_;
};

// A real repository with a work tree, on the branch main.
class GitRepo : public Workspace {
 public:
  GitRepo();
  // Writes the files, commits everything in the work tree, and gives the commit's hash.
  std::string Commit(const Files& files = {}) const;
  // Runs git here; it has to succeed. Gives its trimmed output.
  std::string Git(std::vector<std::string> arguments) const;
  [[nodiscard]] std::string url() const { return "file://" + path().string(); }
};

}  // namespace weft::test
