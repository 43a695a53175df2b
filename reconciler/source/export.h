#pragma once

#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "base/result.h"
#include "mesh/store.h"

namespace weft::source {

inline constexpr Reason kNoSuchPartition{"NoSuchPartition"};

struct ExportRequest {
  mesh::Path partition;
  std::filesystem::path directory;  // Stands for the source's `path`.
  // Also replace a file that differs from a node that was not edited, and so has changes that the store
  // lacks.
  bool overwrite = false;
};

struct ExportReport {
  struct Remark {
    mesh::Path path;
    std::string message;
  };
  // The `partition` that the files import with. Empty when their names begin with it.
  mesh::Path import_with;
  std::int64_t written = 0;
  std::int64_t unchanged = 0;
  std::vector<Remark> warnings;
  std::vector<Remark> not_exported;
};

// Makes the directory's files say what the partition's nodes do, each under its original name where that
// format can say it, and otherwise as JSON in its place. No other file is changed or removed.
Result<ExportReport> Export(mesh::Snapshot& snapshot, const ExportRequest& request, std::stop_token stop);

}  // namespace weft::source
