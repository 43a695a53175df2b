#include "cli/run_directory.h"

#include "resource/instance_action.h"
#include "resource/sync_source.h"

namespace weft::cli {

Result<DirectoryResources> DirectoryResources::Open(const std::filesystem::path& path, const Runtime& runtime,
                                                    const std::stop_token& stop) {
  // Sources come first, so that an action which arrives with its source finds it there.
  auto directory = controller::ManifestDirectory::Open(
      path, {{.kind = &resource::kSyncSource}, {.kind = &resource::kInstanceAction, .runs_once = true}},
      runtime.store, runtime.clock, stop);
  if (!directory) return Fail(directory);
  return DirectoryResources(std::move(*directory));
}

Feeds DirectoryResources::feeds() const {
  return {.sources = directory_->FeedOf(resource::kSyncSource),
          .actions = directory_->FeedOf(resource::kInstanceAction),
          .secrets = *directory_};
}

}  // namespace weft::cli
