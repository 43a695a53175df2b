#include "controller/cluster_feed.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <nlohmann/json.hpp>

#include "kube/watcher.h"

namespace weft::controller {
namespace {

constexpr int kFinalizerAttempts = 5;

bool IsListed(const ClusterCache& cache) {
  const auto standing = cache.Standing();
  return standing && standing->has_value();
}

// The finalizers with ours added or removed; nullopt when they are as wanted.
std::optional<Json> ChangedFinalizers(const Json& object, bool present) {
  auto names = object.value("/metadata/finalizers"_json_pointer, std::vector<std::string>());
  const bool was_present = std::erase(names, resource::kFinalizer) > 0;
  if (was_present == present) return std::nullopt;
  if (present) names.emplace_back(resource::kFinalizer);
  return std::optional<Json>(std::in_place, names);
}

}  // namespace

ClusterFeed::ClusterFeed(kube::Client client, const resource::Kind& kind, ClusterScope scope,
                         kube::EventRecorder& events, std::stop_token stop)
    : client_(std::move(client)),
      kind_(kind),
      selector_(std::move(scope.selector)),
      events_(events),
      stop_(std::move(stop)) {
  if (scope.namespaces.empty()) scope.namespaces.emplace_back();
  for (const std::string& ns : scope.namespaces) caches_[ns] = std::make_unique<ClusterCache>(signals_);
  for (const auto& [ns, cache] : caches_) {
    watchers_.emplace_back([watcher = kube::Watcher(client_, In(ns), selector_, *cache)](
                               std::stop_token done) mutable { watcher.Run(done); });
  }
}

kube::Collection ClusterFeed::In(const std::string& ns) const {
  return {std::string(resource::kApiVersion), std::string(kind_.plural), ns};
}

ClusterCache* ClusterFeed::CacheOf(std::string_view ns) const {
  const auto found = caches_.find(caches_.contains("") ? "" : ns);
  return found == caches_.end() ? nullptr : found->second.get();
}

std::optional<resource::Manifest> ClusterFeed::Find(const resource::Key& key) const {
  const ClusterCache* cache = CacheOf(key.ns);
  return cache ? cache->Find(key) : std::nullopt;
}

std::vector<resource::Key> ClusterFeed::Keys() const {
  std::vector<resource::Key> keys;
  for (const auto& [ns, cache] : caches_) std::ranges::move(cache->Keys(), std::back_inserter(keys));
  return keys;
}

bool ClusterFeed::Complete() const { return Usable().has_value(); }

std::optional<std::string> ClusterFeed::Coverage(std::string_view ns) const {
  const ClusterCache* cache = CacheOf(ns);
  if (!cache || !IsListed(*cache)) return std::nullopt;
  return "cluster:" + selector_;
}

Subscription ClusterFeed::OnChange(std::function<void(const resource::Key&)> listener) {
  return signals_.changed.Add(std::move(listener));
}

Subscription ClusterFeed::OnStatus(std::function<void(const resource::Key&)> listener) {
  return signals_.status.Add(std::move(listener));
}

Result<> ClusterFeed::Usable() const {
  std::optional<Result<>> best;
  for (const auto& [ns, cache] : caches_) {
    auto standing = cache->Standing();
    if (!standing) return Fail(kube::kUnavailable, fmt::format("{} have not been listed yet", kind_.plural));
    if (!best || standing->has_value()) best = std::move(standing);
  }
  return *best;
}

Result<> ClusterFeed::AwaitUsable(std::stop_token stop) {
  std::mutex mutex;
  std::condition_variable_any news;
  const Subscription listening = signals_.listed.Add([&] {
    const std::scoped_lock lock(mutex);
    news.notify_one();
  });
  std::unique_lock lock(mutex);
  Result<> usable;
  const bool settled = news.wait(lock, stop, [&] {
    usable = Usable();
    return usable || usable.error().reason == kube::kRejected;
  });
  return settled ? usable : Fail(kCancelled, "stopped");
}

Result<bool> ClusterFeed::IsGone(const resource::Key& key, std::stop_token stop) const {
  if (!Coverage(key.ns)) return false;
  if (selector_.empty()) return true;
  const auto object = client_.Get(In(key.ns), key.name, stop);
  if (!object) return Fail(object);
  return !object->has_value();
}

Result<std::optional<Json>> ClusterFeed::Fetch(const resource::Manifest& manifest) const {
  auto object = client_.Get(In(manifest.key.ns), manifest.key.name, stop_);
  if (object && *object && kube::TextAt(**object, "/metadata/uid") != manifest.uid) object->reset();
  return object;
}

Result<> ClusterFeed::Patch(const resource::Key& key, const Json& patch, const kube::PatchOptions& options) {
  auto written = client_.Patch(In(key.ns), key.name, patch, options, stop_);
  if (!written) return Fail(written);
  if (*written) CacheOf(key.ns)->Wrote(**written);
  return {};
}

Result<> ClusterFeed::WriteStatus(const resource::Manifest& manifest, const Json& status) {
  const auto current = Find(manifest.key);
  if (!current || current->uid != manifest.uid || (current->status && *current->status == status)) return {};
  // One request that replaces the whole status, and that an edit of the spec cannot make conflict.
  const Json patch = {{{"op", "test"}, {"path", "/metadata/uid"}, {"value", manifest.uid}},
                      {{"op", "add"}, {"path", "/status"}, {"value", status}}};
  auto written = Patch(manifest.key, patch, {.type = kube::PatchType::kJson, .subresource = "status"});
  if (written || written.error().reason != kube::kRejected) return written;
  // The server answers alike to a failed test and to an invalid status.
  const auto object = Fetch(manifest);
  return object && !*object ? Result<>() : written;
}

Result<> ClusterFeed::SetFinalizer(const resource::Manifest& manifest, bool present) {
  const auto current = Find(manifest.key);
  if (!current || current->uid != manifest.uid || current->has_finalizer == present) return {};
  for (int attempt = 1;; ++attempt) {
    auto object = Fetch(manifest);
    if (!object) return Fail(object);
    if (!*object) return {};
    const auto finalizers = ChangedFinalizers(**object, present);
    if (!finalizers) {
      CacheOf(manifest.key.ns)->Wrote(**object);
      return {};
    }
    // The list is replaced whole, so the version protects other controllers' finalizers.
    const Json metadata = {{"finalizers", *finalizers},
                           {"resourceVersion", kube::TextAt(**object, "/metadata/resourceVersion")}};
    auto written = Patch(manifest.key, {{"metadata", metadata}}, {});
    if (written || written.error().reason != kube::kConflict || attempt == kFinalizerAttempts) return written;
  }
}

void ClusterFeed::Emit(const resource::Manifest& manifest, const resource::Event& event) {
  events_.Record(kind_, manifest, event);
}

}  // namespace weft::controller
