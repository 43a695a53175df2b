#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/result.h"

namespace weft::source {

// Writes files below one folder and nowhere else: no symbolic link below it is followed. Names have slashes,
// and no empty, . or .. segment.
class OutputFolder {
 public:
  // Creates it if need be.
  static Result<OutputFolder> Open(const std::filesystem::path& path);

  // Fails if anything has that name.
  Result<> Create(const std::string& name, std::string_view bytes);
  // In one step, keeping its permissions.
  Result<> Replace(const std::string& name, std::string_view bytes);
  Result<> Remove(const std::string& name);

 private:
  explicit OutputFolder(Descriptor root) : root_(std::move(root)) {}
  // Makes the folder of `name` the current one, and gives the name within it.
  Result<const char*> Enter(const std::string& name);
  Result<> CreateHere(const char* leaf, const std::string& name, std::string_view bytes);

  Descriptor root_;
  Descriptor current_;
  std::string current_name_;
};

}  // namespace weft::source
