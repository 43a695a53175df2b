#include "mesh/watch.h"

#include <algorithm>
#include <ranges>

#include "mesh/records.h"

namespace weft::mesh {
namespace {

constexpr std::size_t kRowsPerScanStep = 500;
constexpr std::size_t kChangesPerStep = 32;  // Each may be as large as a node can be.

}  // namespace

Watch::Watch(Store& store, RuleCache& rules, WatchHub& hub, std::shared_ptr<WatchHub::Inbox> inbox,
             Viewer viewer, Query query)
    : store_(store),
      cache_(rules),
      hub_(hub),
      inbox_(std::move(inbox)),
      viewer_(std::move(viewer)),
      query_{.anchor = std::move(query.anchor),
             .scope = query.scope,
             .filters = std::move(query.filters),
             .select = std::move(query.select),
             .limit = kRowsPerScanStep} {
  Restart();
}

void Watch::Restart() {
  events_.push_back({WatchEvent::Kind::kReset});
  shown_.clear();
  scanning_ = true;
  query_.continue_token.clear();
  snapshot_ = Span();
}

Result<std::vector<WatchEvent>> Watch::Next(Duration patience, const std::stop_token& stop) {
  if (!scanning_ && changed_.empty()) Receive(patience, stop);
  if (scanning_ || rules_changed_ || !changed_.empty()) {
    const auto snapshot = store_.Read();
    if (!snapshot) return Fail(snapshot);
    if (const auto done = Step(**snapshot); !done) return Fail(done);
  }
  if (snapshot_ && !scanning_ && changed_.empty() && snapshot_->delivered) {
    snapshot_.reset();
    events_.push_back({WatchEvent::Kind::kSynced});
  }
  return std::exchange(events_, {});
}

void Watch::Receive(Duration patience, const std::stop_token& stop) {
  const auto awaited = snapshot_ ? std::optional(snapshot_->last) : std::nullopt;
  const auto delivery = hub_.Take(*inbox_, patience, awaited, stop);
  if (delivery.gap) return Restart();
  if (snapshot_) snapshot_->delivered = delivery.through >= snapshot_->last;
  for (const auto& commit : delivery.commits) {
    for (const Change& change : commit->changes) {
      if (Covers(query_, change.path)) changed_.push_back(change.path);
      rules_changed_ = rules_changed_ || AccessScope(change.path);
    }
  }
}

Result<> Watch::Step(Snapshot& snapshot) {
  types_tried_.clear();
  if (auto followed = FollowRules(snapshot); !followed) return followed;
  return scanning_ ? ScanPage(snapshot) : ReadChanged(snapshot);
}

Result<> Watch::FollowRules(Snapshot& snapshot) {
  auto current = cache_.For(viewer_, snapshot, query_.anchor);
  if (!current) return Fail(current);
  const auto before = std::exchange(rules_, std::move(*current));
  rules_changed_ = false;
  if (!before || before == rules_) return {};

  bool lost = false;
  bool gained = false;
  for (const auto& rules : {before, rules_}) {
    for (const Path& scope : rules->ScopesFrom(query_.anchor)) {
      const bool could = before->RightsOf(viewer_, scope).read;
      if (could != MayRead(scope)) (could ? lost : gained) = true;
    }
  }
  // Ending the watch for a scope in which the viewer saw nothing would tell them that it exists.
  const auto closed = [&](const Path& path) {
    return before->RightsOf(viewer_, path).read && !MayRead(path);
  };
  if (lost && (closed(query_.anchor) || std::ranges::any_of(shown_ | std::views::keys, closed))) {
    return Fail(kAccessRevoked, "access to what this watch covers was taken away");
  }
  if (gained) {
    scanning_ = true;
    query_.continue_token.clear();
  }
  return {};
}

Result<> Watch::ScanPage(Snapshot& snapshot) {
  auto page = RunQueryAs(viewer_, *rules_, snapshot, query_);
  if (!page) return Fail(page);
  for (StoredNode& stored : page->items) {
    if (auto shown = Show(snapshot, std::move(stored)); !shown) return shown;
  }
  query_.continue_token = std::move(page->continue_token);
  scanning_ = !query_.continue_token.empty();
  if (!snapshot_) return {};

  const auto head = snapshot.Head();
  if (!head) return Fail(head);
  const Position first = snapshot_->first.value_or(*head);
  snapshot_ = {.first = first, .last = *head, .delivered = first == *head};
  return {};
}

Result<> Watch::ReadChanged(Snapshot& snapshot) {
  std::vector<Path> paths;
  for (; !changed_.empty() && paths.size() < kChangesPerStep; changed_.pop_front()) {
    if (MayRead(changed_.front())) paths.push_back(std::move(changed_.front()));
  }
  auto nodes = snapshot.Get(paths);
  if (!nodes) return Fail(nodes);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (auto& stored = (*nodes)[i]; stored && Matches(query_, *stored)) {
      if (auto shown = Show(snapshot, std::move(*stored)); !shown) return shown;
    } else if (const auto gone = shown_.extract(paths[i])) {
      events_.push_back({WatchEvent::Kind::kDeleted, {.node = {.path = gone.key()}}});
    }
  }
  return {};
}

// The log's order is not enough: a node is read as it is now, and may since have been given a newer type.
Result<> Watch::Show(Snapshot& snapshot, StoredNode stored) {
  std::vector<StoredNode> chain;
  chain.push_back(std::move(stored));
  while (true) {
    const Path& type = chain.back().node.type;
    if (type.empty() || !Covers(query_, type) || shown_.contains(type)) break;
    if (!types_tried_.insert(type).second || !MayRead(type)) break;
    auto found = GetNode(snapshot, type);
    if (!found) return Fail(found);
    if (!*found || !Matches(query_, **found)) break;
    chain.push_back(std::move(**found));
  }

  for (StoredNode& each : std::views::reverse(chain)) {
    const Revision revision{each.version, each.last_modified};
    const auto [entry, is_new] = shown_.try_emplace(each.node.path);
    if (std::exchange(entry->second, revision) == revision) continue;
    using enum WatchEvent::Kind;
    events_.push_back({snapshot_ ? kNode : is_new ? kCreated : kUpdated, std::move(each)});
  }
  return {};
}

}  // namespace weft::mesh
