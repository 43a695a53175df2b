#include "action/workload_queue.h"

#include <utility>

namespace weft::action {

using resource::Key;

void WorkloadQueue::Join(const Key& action, WallTime created, std::string_view reference) {
  const std::scoped_lock lock(mutex_);
  const auto [member, is_new] = members_.try_emplace(action);
  if (!is_new) return;
  Move(action, member->second, {false, action.ns, FoldCase(reference)}, {true, created, ++joined_});
}

void WorkloadQueue::Place(const Key& action, const mesh::Path& record, const WorkloadId& workload) {
  const std::scoped_lock lock(mutex_);
  Member& member = members_.at(action);
  member.record = record;
  const Line line{true, workload.ns, workload.name};
  if (member.line == line) return;
  Move(action, member, line, {true, member.rank.created, member.rank.joined});
  WakeWaiters(member);
}

std::optional<Key> WorkloadQueue::Ahead(const Key& action) {
  const std::scoped_lock lock(mutex_);
  return WaitFor(action);
}

std::optional<Key> WorkloadQueue::TakeTurn(const Key& action) {
  const std::scoped_lock lock(mutex_);
  if (auto ahead = WaitFor(action)) return ahead;
  Member& member = members_.at(action);
  Move(action, member, member.line, {false, member.rank.created, member.rank.joined});
  return std::nullopt;
}

void WorkloadQueue::Resume(const Key& action, const WorkloadId& workload) {
  const std::scoped_lock lock(mutex_);
  Member& member = members_[action];
  Move(action, member, {true, workload.ns, workload.name}, {false, {}, ++joined_});
  WakeWaiters(member);
}

void WorkloadQueue::Leave(const Key& action) {
  const std::scoped_lock lock(mutex_);
  auto member = members_.extract(action);
  if (!member) return;
  order_.erase({member.mapped().line, member.mapped().rank});
  WakeWaiters(member.mapped());
}

std::optional<Key> WorkloadQueue::Before(const Line& line, const Rank& rank) const {
  auto entry = order_.lower_bound({line, rank});
  if (entry == order_.begin() || (--entry)->first.first != line) return std::nullopt;
  return entry->second;
}

// Each waits for its neighbour and not for the head of the line, so an action that ends wakes one, not all.
std::optional<Key> WorkloadQueue::WaitFor(const Key& action) {
  const Member& member = members_.at(action);
  if (!member.line.placed) return std::nullopt;
  auto ahead = Before(member.line, member.rank);
  for (const std::string& reference : {member.record.Folded(), FoldCase(member.record.id())}) {
    if (!ahead) ahead = Before({false, action.ns, reference}, member.rank);
  }
  if (ahead) members_.at(*ahead).waiters.insert(action);
  return ahead;
}

void WorkloadQueue::Move(const Key& action, Member& member, Line line, Rank rank) {
  order_.erase({member.line, member.rank});
  member.line = std::move(line);
  member.rank = rank;
  order_.emplace(std::pair(member.line, rank), action);
}

void WorkloadQueue::WakeWaiters(Member& member) {
  for (const Key& waiter : std::exchange(member.waiters, {})) wake_(waiter);
}

}  // namespace weft::action
