#include "controller/directory_feed.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "base/digest.h"
#include "base/log.h"

namespace weft::controller {

using resource::Key;
using resource::Manifest;

DirectoryFeed::DirectoryFeed(DirectoryKind kind, std::string coverage, mesh::Store& store, const Clock& clock,
                             std::stop_token stop)
    : kind_(kind),
      coverage_(std::move(coverage)),
      clock_(clock),
      stop_(std::move(stop)),
      identities_(store, kind),
      statuses_(store, *kind.kind) {}

Result<> DirectoryFeed::Apply(std::span<const Manifest> listed, bool clean) {
  Update update;
  {
    const std::scoped_lock writing(writing_);
    auto before = loaded_ ? entries_ : Remembered();
    if (!before) return Fail(before);
    update.entries = std::move(*before);
    for (const Manifest& manifest : listed) {
      if (auto admitted = Admit(manifest, update); !admitted) return admitted;
    }
    NoteMissing(listed, clean, update);
    if (auto saved = identities_.Save(update.changed, update.removed, stop_); !saved) return saved;

    const std::scoped_lock lock(mutex_);
    entries_.swap(update.entries);
    loaded_ = true;
    complete_ = complete_ || clean;
  }
  for (const Key& key : update.announced) listeners_.Notify(key);
  return {};
}

Result<DirectoryFeed::Entries> DirectoryFeed::Remembered() const {
  auto identities = identities_.Load();
  if (!identities) return Fail(identities);
  Entries entries;
  for (auto& [key, identity] : *identities) entries[key].identity = std::move(identity);
  return entries;
}

Result<> DirectoryFeed::Admit(const Manifest& manifest, Update& update) {
  Entry& entry = update.entries[manifest.key];
  Identity& identity = entry.identity;
  const std::string spec = SpecDigest(manifest);
  const bool is_new = identity.uid.empty();
  if (is_new) {
    auto retired = identities_.FindRetired(manifest.key, spec);
    if (!retired) return Fail(retired);
    // Creation times rise in the order of the listing, which is then the order in which commands run.
    last_created_ = std::max(clock_.WallNow(), last_created_ + WallTime::duration(1));
    identity = retired->value_or(
        Identity{.uid = RandomHex(16), .created = last_created_, .specs = {spec}, .status = identity.status});
  }
  const bool respecified = identity.specs.back() != spec;
  if (respecified) {
    ++identity.generation;
    std::erase_if(identity.specs, [&](const auto& earlier) { return !kind_.runs_once || earlier == spec; });
    identity.specs.push_back(spec);
  }
  if (is_new || respecified || identity.coverage != coverage_) {
    identity.coverage = coverage_;
    update.changed.emplace(manifest.key, identity);
  }
  if (!entry.listed || respecified || entry.deleting || entry.listed->annotations != manifest.annotations ||
      entry.listed->file != manifest.file) {
    update.announced.push_back(manifest.key);
  }
  entry.listed = manifest;
  entry.deleting = false;
  return {};
}

void DirectoryFeed::NoteMissing(std::span<const Manifest> listed, bool clean, Update& update) const {
  std::set<Key> present;
  for (const Manifest& manifest : listed) present.insert(manifest.key);
  const Instant now = clock_.Now();
  for (auto& [key, entry] : update.entries) {
    const auto since = std::exchange(entry.missing_since, std::nullopt).value_or(now);
    if (!clean || present.contains(key) || entry.deleting || entry.identity.coverage != coverage_) continue;
    if (entry.listed && now - since < kAbsenceBeforeDeletion) {
      entry.missing_since = since;
      continue;
    }
    entry.deleting = entry.has_finalizer;
    if (!entry.deleting) update.removed.emplace(key, entry.identity);
    update.announced.push_back(key);
  }
  for (const auto& [key, identity] : update.removed) update.entries.erase(key);
}

bool DirectoryFeed::AwaitsAbsence() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(entries_,
                             [](const auto& each) { return each.second.missing_since.has_value(); });
}

void DirectoryFeed::Touch(std::string_view ns) const {
  for (const Key& key : Keys()) {
    if (key.ns == ns) listeners_.Notify(key);
  }
}

std::optional<Manifest> DirectoryFeed::Find(const Key& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(key);
  if (found == entries_.end() || !found->second.listed) return std::nullopt;
  const Entry& entry = found->second;
  Manifest manifest = *entry.listed;
  manifest.uid = entry.identity.uid;
  manifest.generation = entry.identity.generation;
  manifest.created = entry.identity.created;
  manifest.status = entry.identity.status;
  manifest.has_finalizer = entry.has_finalizer;
  manifest.deleting = entry.deleting;
  return manifest;
}

std::vector<Key> DirectoryFeed::Keys() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Key> keys;
  for (const auto& [key, entry] : entries_) {
    if (entry.listed) keys.push_back(key);
  }
  return keys;
}

bool DirectoryFeed::Complete() const {
  const std::scoped_lock lock(mutex_);
  return complete_;
}

Subscription DirectoryFeed::OnChange(std::function<void(const Key&)> listener) {
  return listeners_.Add(std::move(listener));
}

DirectoryFeed::Entry* DirectoryFeed::Current(const Manifest& manifest) {
  const auto found = entries_.find(manifest.key);
  return found != entries_.end() && found->second.identity.uid == manifest.uid ? &found->second : nullptr;
}

Result<> DirectoryFeed::WriteStatus(const Manifest& manifest, const Json& status) {
  if (const auto now = Find(manifest.key); now && now->status && *now->status == status) return {};
  const std::scoped_lock writing(writing_);
  Entry* entry = Current(manifest);
  if (!entry) return {};
  if (auto saved = statuses_.Save(manifest.key, status, stop_); !saved) return saved;
  const std::scoped_lock lock(mutex_);
  entry->identity.status = std::make_shared<const Json>(status);
  return {};
}

Result<> DirectoryFeed::SetFinalizer(const Manifest& manifest, bool present) {
  {
    const std::scoped_lock writing(writing_);
    Entry* entry = Current(manifest);
    if (!entry) return {};
    if (present || !entry->deleting) {
      const std::scoped_lock lock(mutex_);
      entry->has_finalizer = present;
      return {};
    }
    if (auto saved = identities_.Save({}, {{manifest.key, entry->identity}}, stop_); !saved) return saved;
    const std::scoped_lock lock(mutex_);
    entries_.erase(manifest.key);
  }
  listeners_.Notify(manifest.key);
  return {};
}

void DirectoryFeed::Emit(const Manifest& manifest, const resource::Event& event) {
  log::Write(event.type == resource::Event::Type::kWarning ? log::Level::kWarning : log::Level::kInfo,
             "event",
             {{"kind", kind_.kind->name},
              {"resource", manifest.key.str()},
              {"reason", event.reason},
              {"note", event.message}});
}

}  // namespace weft::controller
