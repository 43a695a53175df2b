#pragma once

#include <condition_variable>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string_view>
#include <thread>
#include <vector>

#include "base/clock.h"
#include "controller/directory_feed.h"
#include "controller/folder_watcher.h"
#include "controller/manifest_files.h"
#include "mesh/store.h"
#include "resource/feed.h"

namespace weft::controller {

// A folder of manifests, or one file, as a feed for each kind and the Secrets. Thread-safe.
class ManifestDirectory final : public resource::Secrets {
 public:
  // Reads the files before it returns, and from then on follows them. It fails when there is nothing at the
  // path or the store does not answer; faults in the files are Problems. `stop` ends waits for the store.
  static Result<std::unique_ptr<ManifestDirectory>> Open(const std::filesystem::path& path,
                                                         std::vector<DirectoryKind> kinds, mesh::Store& store,
                                                         const Clock& clock, const std::stop_token& stop);

  // The kind is one of those given to Open.
  [[nodiscard]] resource::Feed& FeedOf(const resource::Kind& kind) { return feeds_.at(kind.name); }
  Result<std::optional<resource::Secret>> Get(const resource::Key& key) override;
  // What is wrong with the files now, each with file, line and field. They are logged as they appear.
  [[nodiscard]] std::vector<Error> Problems() const;

 private:
  ManifestDirectory(std::filesystem::path path, std::vector<DirectoryKind> kinds, mesh::Store& store,
                    const Clock& clock, const std::stop_token& stop);

  void Follow(const std::stop_token& stop);
  Result<> Refresh();
  void TakeProblems(std::vector<Error> problems);
  void TakeSecrets(std::map<resource::Key, resource::Secret> secrets, bool complete);
  [[nodiscard]] bool AwaitsAbsence() const;

  const std::filesystem::path path_;
  const std::vector<DirectoryKind> kinds_;
  std::map<std::string_view, DirectoryFeed> feeds_;

  mutable std::mutex mutex_;
  std::condition_variable_any woken_;
  bool stale_ = false;
  std::map<resource::Key, resource::Secret> secrets_;
  std::vector<Error> problems_;

  std::stop_source closing_;
  std::stop_callback<std::function<void()>> close_on_stop_;
  FolderWatcher watcher_;
  std::jthread follower_;
};

}  // namespace weft::controller
