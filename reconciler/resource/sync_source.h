#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/names.h"
#include "resource/feed.h"

namespace weft::resource {

inline constexpr Reason kInvalidSpec{"InvalidSpec"};

inline constexpr std::string_view kRequestedAtAnnotation = "weft.dev/requested-at";
inline constexpr std::string_view kConfirmPruneAnnotation = "weft.dev/confirm-prune";

enum class SyncMode { kAdditive, kFullReplace, kUpsertOnly };
constexpr auto NamesOf(SyncMode) { return std::array{"Additive", "FullReplace", "UpsertOnly"}; }

enum class LiveEdits { kPreserve, kOverwrite };
constexpr auto NamesOf(LiveEdits) { return std::array{"Preserve", "Overwrite"}; }

enum class DeletionPolicy { kOrphan, kDelete };
constexpr auto NamesOf(DeletionPolicy) { return std::array{"Orphan", "Delete"}; }

struct GitRef {
  // kRevision is the command line's --ref: a branch, a tag or a hash, and in a local repository whatever git
  // reads as a revision.
  enum class Kind { kHead, kBranch, kTag, kCommit, kRevision };
  Kind kind = Kind::kHead;
  std::string name;
  bool operator==(const GitRef&) const = default;
};

struct SyncSourceSpec {
  std::string url;                  // Exactly one of these two is set.
  std::filesystem::path directory;  // Resolved against the manifest's folder.
  GitRef ref;
  std::string path;  // No "." or "..", and no slash at either end. Empty for the top.
  std::string partition;
  Duration interval = std::chrono::minutes(1);
  Duration timeout = std::chrono::minutes(5);
  bool suspend = false;
  std::optional<std::string> secret;
  std::optional<std::string> webhook_secret;
  std::vector<std::string> ignore;
  SyncMode sync_mode = SyncMode::kAdditive;
  LiveEdits live_edits = LiveEdits::kPreserve;
  int max_prune_percent = 25;
  DeletionPolicy deletion_policy = DeletionPolicy::kOrphan;
  bool operator==(const SyncSourceSpec&) const = default;
};

// Fails with kInvalidSpec, naming the field, and the file and line where the manifest has them.
Result<SyncSourceSpec> ReadSyncSourceSpec(const Manifest& manifest);

// "./nodes" and "nodes/" give "nodes". A path that leaves the tree is refused.
Result<std::string> NormalSubpath(std::string_view path);

// Empty, or one segment of a path outside users' homes.
Result<> CheckPartition(std::string_view partition);

extern const Kind kSyncSource;

}  // namespace weft::resource
