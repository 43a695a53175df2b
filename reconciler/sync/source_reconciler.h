#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "mesh/builtin_types.h"
#include "metrics/metrics.h"
#include "resource/feed.h"
#include "resource/reconciler.h"
#include "source/fetch_pool.h"
#include "source/repositories.h"
#include "sync/source_tracker.h"
#include "sync/waker.h"

namespace weft::sync {

inline constexpr Reason kSecretNotFound{"SecretNotFound"};

// All of these outlive the reconciler.
struct SourceWorld {
  const Clock& clock;
  const metrics::Registry& metrics;
  const mesh::BuiltinTypes& builtin;
  mesh::Store& store;
  mesh::ChangeFeed& changes;
  resource::Feed& feed;
  resource::Secrets& secrets;
  source::Repositories& repositories;
  resource::Wake wake;
  // Has a pass requested whenever the folder changes; nullopt ends that.
  std::function<void(const resource::Key&, const std::optional<std::filesystem::path>&)> watch_folder;
};

class SourceRun;

// Keeps every SyncSource of a feed in step.
class SourceReconciler final : public resource::Reconciler {
 public:
  // Queues every source of the feed, and those in the store that were deleted while nobody was looking.
  explicit SourceReconciler(SourceWorld world);
  ~SourceReconciler() override;

  [[nodiscard]] resource::Next Reconcile(const resource::Key& key, std::stop_token stop) override;

  [[nodiscard]] SourceTracker& tracker() { return tracker_; }

 private:
  SourceRun& RunOf(const resource::Manifest& manifest);
  resource::Next Finalize(const resource::Manifest& manifest, const std::stop_token& stop);
  Result<> Orphan(const resource::Key& key, const std::stop_token& stop);
  void Drop(const resource::Key& key);
  resource::Next QueueMissing();

  const SourceWorld world_;
  SourceTracker tracker_;
  Waker waker_;
  source::FetchPool fetches_;
  std::mutex mutex_;
  std::map<resource::Key, std::unique_ptr<SourceRun>> runs_;
  Subscription on_change_;
};

// Asks whichever process reconciles this store for a pass.
Result<> RequestPassThroughStore(mesh::Store& store, const resource::Key& source, std::stop_token stop);

}  // namespace weft::sync
