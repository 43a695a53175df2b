#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "resource/feed.h"
#include "resource/sync_source.h"
#include "source/tree.h"

namespace weft::source {

// A location that no retry can make acceptable.
inline constexpr Reason kLocationRefused{"LocationRefused"};

// Where a source's files are, and how to get them.
struct Location {
  resource::Key source;
  resource::SyncSourceSpec spec;
  resource::Secret credentials;  // Empty without a secretRef.
  // Set after a webhook. It saves asking the server first whether anything is new.
  bool expect_change = false;
};

struct RepositoryOptions {
  std::filesystem::path cache;  // Made when first needed, and shared with other processes.
  std::size_t max_files = kDefaultMaxFiles;
  // Set in a cluster: local paths must lie under one of these, and git gets none of the process's own
  // credentials.
  std::optional<std::vector<std::filesystem::path>> allowed_local;
  std::uintmax_t max_cache_bytes = std::uintmax_t{2} << 30;  // Past this, idle repositories are dropped.
};

// Gives the trees of git and directory sources. Thread-safe.
class Repositories {
 public:
  explicit Repositories(RepositoryOptions options);
  ~Repositories();

  [[nodiscard]] std::size_t max_files() const;

  // Fails with kLocationRefused for a transport, a value or a local path that is not allowed.
  [[nodiscard]] Result<> Check(const resource::SyncSourceSpec& spec) const;

  // The newest tree. Blocks for up to the spec's timeout. The tree stays readable for as long as it lives.
  Result<std::unique_ptr<Tree>> Fetch(const Location& location, std::stop_token stop);
  // A revision that was fetched before, without the network. Null if it is not at hand.
  Result<std::unique_ptr<Tree>> Reopen(const Location& location, const Revision& revision,
                                       std::stop_token stop);

  // Keeps the source's baseline in the cache. Best effort, and cheap when it is pinned already.
  void Pin(const Location& location, const Revision& baseline);
  // After a tree could not be read: has the next Fetch check the cache, and rebuild it if it is damaged.
  void Distrust(const Location& location);
  // The source is gone, and what only it needed may go.
  void Release(const resource::Key& source);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Whether the spec is read in place, without the network.
bool IsLocal(const resource::SyncSourceSpec& spec);
// Whether a command-line argument names a git repository by its form or as a bare repository, not a plain
// folder.
bool NamesGitRepository(std::string_view argument);
// The URL without a password or a token, for names, logs and status.
std::string RedactedUrl(std::string_view url);
// The host and port of a URL that has passed Check.
std::string ServerOf(std::string_view url);

}  // namespace weft::source
