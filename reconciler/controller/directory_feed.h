#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/clock.h"
#include "controller/identities.h"
#include "controller/status_shelf.h"
#include "resource/feed.h"

namespace weft::controller {

// Editors and git empty or unlink a file before they write it, so a resource must stay away this long to
// count as deleted.
inline constexpr Duration kAbsenceBeforeDeletion = std::chrono::seconds(1);

// Does for the manifests of one kind what an API server would: gives them an identity, keeps their status and
// honours the finalizer. It reads no files itself.
//
// The finalizer is not stored. So a resource that went while no operator ran is simply gone, whatever it had
// asked to happen on deletion: a wrong path or an empty mount must not delete content.
class DirectoryFeed final : public resource::Feed {
 public:
  // `stop` ends waits for the store's writer.
  DirectoryFeed(DirectoryKind kind, std::string coverage, mesh::Store& store, const Clock& clock,
                std::stop_token stop);

  // Takes on what the files say. Only a `clean` listing deletes. On failure nothing has changed.
  Result<> Apply(std::span<const resource::Manifest> listed, bool clean);
  // Whether a resource is missing and not yet deleted, so that Apply is wanted again.
  [[nodiscard]] bool AwaitsAbsence() const;
  // Tells the listeners of every resource in a namespace.
  void Touch(std::string_view ns) const;

  [[nodiscard]] std::optional<resource::Manifest> Find(const resource::Key& key) const override;
  [[nodiscard]] std::vector<resource::Key> Keys() const override;
  [[nodiscard]] bool Complete() const override;
  [[nodiscard]] std::optional<std::string> Coverage(std::string_view) const override { return coverage_; }
  [[nodiscard]] Subscription OnChange(std::function<void(const resource::Key&)> listener) override;
  Result<> WriteStatus(const resource::Manifest& manifest, const Json& status) override;
  Result<> SetFinalizer(const resource::Manifest& manifest, bool present) override;
  void Emit(const resource::Manifest& manifest, const resource::Event& event) override;

 private:
  struct Entry {
    Identity identity;
    std::optional<resource::Manifest> listed;  // Nullopt for one that only the store remembers.
    bool has_finalizer = false;
    bool deleting = false;
    std::optional<Instant> missing_since;
  };
  using Entries = std::map<resource::Key, Entry>;
  struct Update {
    Entries entries;
    Identities::ByKey changed;
    Identities::ByKey removed;
    std::vector<resource::Key> announced;
  };

  Result<Entries> Remembered() const;
  Result<> Admit(const resource::Manifest& manifest, Update& update);
  void NoteMissing(std::span<const resource::Manifest> listed, bool clean, Update& update) const;
  Entry* Current(const resource::Manifest& manifest);

  const DirectoryKind kind_;
  const std::string coverage_;
  const Clock& clock_;
  const std::stop_token stop_;
  const Identities identities_;
  const StatusShelf statuses_;
  Listeners<const resource::Key&> listeners_;

  // A change holds `writing_` throughout, store calls included, and `mutex_` only to publish. Either is
  // enough to read what follows, so readers never wait for the store.
  std::mutex writing_;
  mutable std::mutex mutex_;
  Entries entries_;
  bool loaded_ = false;
  bool complete_ = false;
  WallTime last_created_;
};

}  // namespace weft::controller
