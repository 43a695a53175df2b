#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/command.h"
#include "source/repositories.h"

namespace weft::cli {

// How files are read, for every command that imports.
struct ReadingFlags {
  std::vector<mesh::Path> builtin_types;
  std::size_t max_files = source::kDefaultMaxFiles;
  std::string cache_dir;

  // The cache is beside a SQLite store unless the flag says otherwise.
  [[nodiscard]] source::RepositoryOptions Options(const Context& context) const;
};
void AddReadingFlags(CLI::App& command, ReadingFlags& flags);

// A source as the command line gives it.
struct SourceFlags {
  std::string location;
  std::string ref;
  std::string name;
  std::string secret_dir;
  std::string confirm_prune;
  resource::SyncSourceSpec spec;  // But for its location and ref.
};
void AddSourceFlags(CLI::App& command, SourceFlags& flags);

// Checks the flags, and reads the credentials. Without --name the source is named after its location, path
// and partition, so that syncing a second repository can never prune the first.
Result<source::Location> ResolveSource(const SourceFlags& flags);

}  // namespace weft::cli
