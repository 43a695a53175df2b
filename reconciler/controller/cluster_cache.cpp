#include "controller/cluster_cache.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/time_text.h"

namespace weft::controller {
namespace {

// A custom resource's versions are decimal numbers of any length.
bool IsOlderVersion(const std::string& a, const std::string& b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

bool SameStatus(const resource::Manifest& a, const resource::Manifest& b) {
  return a.status && b.status ? *a.status == *b.status : a.status == b.status;
}

bool SameRequest(const resource::Manifest& a, const resource::Manifest& b) {
  return a.uid == b.uid && a.generation == b.generation && a.annotations == b.annotations &&
         a.deleting == b.deleting && *a.document->value == *b.document->value;
}

}  // namespace

// Managed fields and kubectl's copy of the manifest are most of an object, and are left behind.
ClusterCache::Entry ClusterCache::Read(Json& object) {
  Json& metadata = object["metadata"];
  const Json& finalizers = metadata["finalizers"];
  resource::Manifest manifest{
      .key = {kube::TextAt(metadata, "/namespace"), kube::TextAt(metadata, "/name")},
      .uid = kube::TextAt(metadata, "/uid"),
      .generation = metadata.value("generation", std::int64_t{1}),
      .created = ParseTime(kube::TextAt(metadata, "/creationTimestamp")).value_or(WallTime()),
      .has_finalizer =
          std::find(finalizers.begin(), finalizers.end(), Json(resource::kFinalizer)) != finalizers.end(),
      .deleting = !kube::TextAt(metadata, "/deletionTimestamp").empty()};
  const std::string ours = std::string(resource::kGroup) + '/';
  for (const auto& item : metadata["annotations"].items()) {
    if (item.key().starts_with(ours)) manifest.annotations[item.key()] = kube::TextAt(item.value(), "");
  }
  auto kept = std::make_shared<Json>();
  (*kept)["spec"] = std::move(object["spec"]);
  manifest.document = std::make_shared<const Document>(Document{.value = std::move(kept)});
  // Until the first write, the server shows the schema's default.
  if (Json& status = object["status"]; status.is_object() && status.value("observedGeneration", 0) >= 0) {
    manifest.status = std::make_shared<const Json>(std::move(status));
  }
  return {std::move(manifest), kube::TextAt(metadata, "/resourceVersion")};
}

std::optional<resource::Manifest> ClusterCache::Find(const resource::Key& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(key);
  if (found == entries_.end()) return std::nullopt;
  return found->second.manifest;
}

std::vector<resource::Key> ClusterCache::Keys() const {
  const std::scoped_lock lock(mutex_);
  std::vector<resource::Key> keys;
  for (const auto& [key, entry] : entries_) keys.push_back(key);
  return keys;
}

std::optional<Result<>> ClusterCache::Standing() const {
  const std::scoped_lock lock(mutex_);
  return standing_;
}

ClusterCache::News ClusterCache::Merge(Entry entry) {
  News news{entry.manifest.key, entry.manifest.created};
  const auto [place, is_new] = entries_.try_emplace(news.key);
  Entry& old = place->second;
  if (!is_new) {
    if (old.written && old.manifest.uid == entry.manifest.uid && IsOlderVersion(entry.version, old.version)) {
      entry.manifest.status = old.manifest.status;
      entry.manifest.has_finalizer = old.manifest.has_finalizer;
      entry.version = old.version;
      entry.written = true;
    }
    // A finalizer that someone else removed has to be put back.
    news.changed = !SameRequest(old.manifest, entry.manifest) ||
                   old.manifest.has_finalizer > entry.manifest.has_finalizer;
    news.status = !SameStatus(old.manifest, entry.manifest);
  }
  old = std::move(entry);
  return news;
}

void ClusterCache::Announce(const News& news) const {
  if (news.changed) signals_.changed.Notify(news.key);
  if (news.status) signals_.status.Notify(news.key);
}

void ClusterCache::Wrote(Json& object) {
  const Entry answer = Read(object);
  {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(answer.manifest.key);
    if (found == entries_.end()) return;
    Entry& entry = found->second;
    if (entry.manifest.uid != answer.manifest.uid || IsOlderVersion(answer.version, entry.version)) return;
    entry.manifest.status = answer.manifest.status;
    entry.manifest.has_finalizer = answer.manifest.has_finalizer;
    entry.version = answer.version;
    entry.written = true;
  }
  signals_.status.Notify(answer.manifest.key);
}

void ClusterCache::Begin() {
  listing_.clear();
  // The list will include every write so far, even where a restored server has set its versions back.
  const std::scoped_lock lock(mutex_);
  for (auto& [key, entry] : entries_) entry.written = false;
}

void ClusterCache::Listed(Json& object) {
  Entry entry = Read(object);
  const resource::Key key = entry.manifest.key;
  listing_[key] = std::move(entry);
}

void ClusterCache::Commit() {
  std::vector<News> all;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [key, entry] : entries_) {
      if (!listing_.contains(key)) all.push_back({key});
    }
    for (const News& gone : all) entries_.erase(gone.key);
    for (auto& [key, entry] : listing_) all.push_back(Merge(std::move(entry)));
    standing_.emplace();
  }
  listing_.clear();
  std::ranges::stable_sort(all, {}, &News::created);
  for (const News& news : all) Announce(news);
  signals_.listed.Notify();
}

void ClusterCache::Changed(Json& object) {
  Entry entry = Read(object);
  std::unique_lock lock(mutex_);
  const News news = Merge(std::move(entry));
  lock.unlock();
  Announce(news);
}

void ClusterCache::Removed(Json& object) {
  const resource::Key key = Read(object).manifest.key;
  std::unique_lock lock(mutex_);
  entries_.erase(key);
  lock.unlock();
  Announce({key});
}

void ClusterCache::Failed(const Error& error) {
  listing_.clear();
  {
    const std::scoped_lock lock(mutex_);
    if (standing_ && standing_->has_value()) return;
    standing_.emplace(std::unexpect, error);
  }
  signals_.listed.Notify();
}

}  // namespace weft::controller
