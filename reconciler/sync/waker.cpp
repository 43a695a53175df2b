#include "sync/waker.h"

#include <algorithm>

namespace weft::sync {

Waker::Waker(mesh::ChangeFeed& changes, SourceTracker& tracker)
    : tracker_(tracker),
      on_changes_(changes.OnChanges([this](const mesh::ChangeSet& set) { Hear(set); })),
      on_lost_(changes.OnLost([this] { tracker_.StirAll(); })) {}

void Waker::Listen(const resource::Key& source, const SourceState& state) {
  Interests now{state.contested, {state.held_types.begin(), state.held_types.end()}};
  for (const auto& [type, missing] : state.missing) now.paths.insert(type);

  std::unique_lock lock(mutex_);
  const Interests before = std::exchange(interests_[source], now);
  if (now.paths.empty() && now.held_types.empty()) interests_.erase(source);
  for (const mesh::Path& path : before.paths) {
    waiting_[path].erase(source);
    if (waiting_[path].empty()) waiting_.erase(path);
  }
  for (const mesh::Path& path : now.paths) waiting_[path].insert(source);
  lock.unlock();

  if (!std::ranges::includes(before.paths, now.paths) ||
      !std::ranges::includes(before.held_types, now.held_types)) {
    tracker_.Stir(source);
  }
}

void Waker::Hear(const mesh::ChangeSet& set) {
  std::set<resource::Key> stirred;
  std::unique_lock lock(mutex_);
  const auto happened_at = [&](const mesh::Path& path) {
    const auto sources = waiting_.find(path);
    if (sources != waiting_.end()) stirred.insert(sources->second.begin(), sources->second.end());
  };
  bool instance_may_have_gone = false;
  for (const auto& [kind, path] : set.changes) {
    happened_at(path);
    instance_may_have_gone |= kind != mesh::Change::Kind::kCreated;
  }
  for (const auto& [source, interests] : interests_) {
    if (instance_may_have_gone && !interests.held_types.empty()) stirred.insert(source);
  }
  for (const auto& [kind, subject] : set.notices) {
    if (kind == mesh::Notice::Kind::kPartitionLeft) happened_at(mesh::Path::Trusted(subject));
    if (kind == mesh::Notice::Kind::kSourceTouched) stirred.insert(resource::Key::From(subject));
  }
  lock.unlock();

  for (const auto& [kind, subject] : set.notices) {
    if (kind == mesh::Notice::Kind::kPassRequested) tracker_.RequestPass(resource::Key::From(subject));
  }
  for (const resource::Key& source : stirred) tracker_.Stir(source);
}

}  // namespace weft::sync
