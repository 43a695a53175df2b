#pragma once

#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "controller/cluster_cache.h"
#include "kube/client.h"
#include "kube/event_recorder.h"
#include "resource/feed.h"

namespace weft::controller {

struct ClusterScope {
  std::vector<std::string> namespaces;  // Empty for all of them.
  std::string selector;
};

// The resources of one kind in a cluster, watched from construction on. Only annotations under weft.dev/ are
// kept. A resource that leaves the selector vanishes without ever being `deleting`.
// A namespace that could never be listed is outside the Coverage, and does not keep the feed from being
// Complete.
class ClusterFeed final : public resource::Feed {
 public:
  // `stop` ends writes that are under way.
  ClusterFeed(kube::Client client, const resource::Kind& kind, ClusterScope scope,
              kube::EventRecorder& events, std::stop_token stop);

  [[nodiscard]] std::optional<resource::Manifest> Find(const resource::Key& key) const override;
  [[nodiscard]] std::vector<resource::Key> Keys() const override;
  [[nodiscard]] bool Complete() const override;
  [[nodiscard]] std::optional<std::string> Coverage(std::string_view ns) const override;
  [[nodiscard]] Subscription OnChange(std::function<void(const resource::Key&)> listener) override;
  Result<> WriteStatus(const resource::Manifest& manifest, const Json& status) override;
  Result<> SetFinalizer(const resource::Manifest& manifest, bool present) override;
  void Emit(const resource::Manifest& manifest, const resource::Event& event) override;

  // Whether there is something to work on: each namespace has been asked and one has answered, so that a
  // namespace that we may not read holds up no other.
  [[nodiscard]] Result<> Usable() const;
  // Waits for that. Fails when stopped, or when the server rejects the selector.
  Result<> AwaitUsable(std::stop_token stop);

  // Called when a resource's status changes, and when it comes or goes.
  [[nodiscard]] Subscription OnStatus(std::function<void(const resource::Key&)> listener);
  // Whether a resource that Find does not give is known not to exist, here or in another shard.
  Result<bool> IsGone(const resource::Key& key, std::stop_token stop) const;

 private:
  [[nodiscard]] kube::Collection In(const std::string& ns) const;
  [[nodiscard]] ClusterCache* CacheOf(std::string_view ns) const;
  // Nullopt when it is gone or has another UID.
  Result<std::optional<Json>> Fetch(const resource::Manifest& manifest) const;
  Result<> Patch(const resource::Key& key, const Json& patch, const kube::PatchOptions& options);

  const kube::Client client_;
  const resource::Kind& kind_;
  const std::string selector_;
  kube::EventRecorder& events_;
  const std::stop_token stop_;
  ClusterCache::Signals signals_;
  std::map<std::string, std::unique_ptr<ClusterCache>, std::less<>> caches_;  // By namespace; "" for all.
  std::vector<std::jthread> watchers_;
};

}  // namespace weft::controller
