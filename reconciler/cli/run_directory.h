#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>
#include <utility>
#include <vector>

#include "base/result.h"
#include "cli/runtime.h"
#include "controller/manifest_directory.h"

namespace weft::cli {

// The resources of `weft run -f PATH`, followed for as long as this lives.
class DirectoryResources {
 public:
  // The files have been read when it returns. `stop` ends waits for the store.
  static Result<DirectoryResources> Open(const std::filesystem::path& path, const Runtime& runtime,
                                         const std::stop_token& stop);

  [[nodiscard]] Feeds feeds() const;
  // What is wrong with the files now. Each has been logged.
  [[nodiscard]] std::vector<Error> Problems() const { return directory_->Problems(); }

 private:
  explicit DirectoryResources(std::unique_ptr<controller::ManifestDirectory> directory)
      : directory_(std::move(directory)) {}

  std::unique_ptr<controller::ManifestDirectory> directory_;
};

}  // namespace weft::cli
