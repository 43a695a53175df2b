#include "sync/source_tracker.h"

#include <algorithm>

namespace weft::sync {

bool SourceTracker::Busy(std::string_view ns) const {
  const std::scoped_lock lock(mutex_);
  for (auto at = tracks_.lower_bound({std::string(ns), ""}); at != tracks_.end() && at->first.ns == ns;
       ++at) {
    if (at->second.working || at->second.requested > at->second.started) return true;
  }
  return false;
}

SourceProgress::Ticket SourceTracker::RequestPass(const resource::Key& source) {
  std::unique_lock lock(mutex_);
  const Ticket ticket = ++last_ticket_;
  const auto track = tracks_.find(source);
  if (track == tracks_.end()) return ticket;
  track->second.requested = ticket;
  lock.unlock();
  wake_(source);
  return ticket;
}

SourceProgress::Standing SourceTracker::StandingOf(const resource::Key& source, Ticket ticket) const {
  const std::scoped_lock lock(mutex_);
  const auto found = tracks_.find(source);
  if (found == tracks_.end() || found->second.suspended) return NotSyncing{};
  if (found->second.synced >= ticket) return Synced{found->second.revision};
  return Waiting{found->second.failure};
}

void SourceTracker::Changed(const resource::Key& source) {
  {
    const std::scoped_lock lock(mutex_);
    Track& track = tracks_[source];
    track.requested = ++last_ticket_;
    track.suspended = false;  // Until the reconciler has read the new spec.
  }
  wake_(source);
}

void SourceTracker::Stir(const resource::Key& source) {
  {
    const std::scoped_lock lock(mutex_);
    const auto track = tracks_.find(source);
    if (track == tracks_.end()) return;
    track->second.stirred = true;
  }
  wake_(source);
}

void SourceTracker::StirAll() {
  std::vector<resource::Key> sources;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [source, track] : tracks_) {
      // One that has failed looks at everything when it is tried again.
      if (!track.failure) sources.push_back(source);
    }
  }
  for (const resource::Key& source : sources) Stir(source);
}

bool SourceTracker::TakeStirred(const resource::Key& source) {
  const std::scoped_lock lock(mutex_);
  return std::exchange(tracks_[source].stirred, false);
}

bool SourceTracker::Requested(const resource::Key& source) const {
  const std::scoped_lock lock(mutex_);
  const auto track = tracks_.find(source);
  return track != tracks_.end() && track->second.requested > track->second.started;
}

void SourceTracker::Update(const resource::Key& source, const std::function<void(Track&)>& change) {
  {
    const std::scoped_lock lock(mutex_);
    change(tracks_[source]);
  }
  listeners_.Notify(source);
}

void SourceTracker::Started(const resource::Key& source) {
  const std::scoped_lock lock(mutex_);
  Track& track = tracks_[source];
  track.started = last_ticket_;
  track.working = true;
  track.suspended = false;
}

void SourceTracker::Finished(const resource::Key& source, const Result<std::string>& revision) {
  Update(source, [&](Track& track) {
    track.working = false;
    track.failure = revision ? std::nullopt : std::optional(revision.error());
    if (!revision) return;
    track.synced = track.started;
    track.revision = *revision;
  });
}

void SourceTracker::Halted(const resource::Key& source, const std::optional<Error>& stalled) {
  Update(source, [&](Track& track) {
    track.started = last_ticket_;
    track.working = false;
    track.suspended = !stalled;
    track.failure = stalled;
  });
}

void SourceTracker::Gone(const resource::Key& source) {
  {
    const std::scoped_lock lock(mutex_);
    tracks_.erase(source);
  }
  listeners_.Notify(source);
}

bool SourceTracker::AnyWorking() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(tracks_, [](const auto& track) { return track.second.working; });
}

}  // namespace weft::sync
