#pragma once

#include "cli/source_flags.h"
#include "sync/attempt.h"

namespace weft::cli {

// Makes the passes of `weft sync` and `weft plan`.
class Importer {
 public:
  Importer(const ReadingFlags& flags, source::RepositoryOptions options, std::stop_token stop)
      : builtin_(flags.builtin_types), repositories_(std::move(options)), stop_(std::move(stop)) {}

  // A location that is refused is a usage error, and leaves no trace in any store.
  [[nodiscard]] Result<source::Location> Resolve(const SourceFlags& flags) const;
  sync::Report Run(mesh::Store& store, const source::Location& location, sync::Intent intent,
                   const std::string& confirm_prune = {});

 private:
  SystemClock clock_;
  mesh::BuiltinTypes builtin_;
  source::Repositories repositories_;
  std::stop_token stop_;
};

}  // namespace weft::cli
