#include "mesh/writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "mesh/ownership.h"

namespace weft::mesh {

Writer::Writer(Transaction& transaction, const BuiltinTypes& builtin, Role role, std::string author,
               WallTime now)
    : transaction_(transaction), builtin_(builtin), role_(role), author_(std::move(author)), now_(now) {}

Result<> Writer::CheckTypes(std::span<const Write> batch) {
  // Updates are asked about too, though never refused: asking is what keeps a type from being pruned
  // meanwhile.
  std::unordered_set<Path> unknown;
  const Path* previous = nullptr;
  for (const Write& write : batch) {
    const Path& type = write.node.type;
    if (previous && *previous == type) continue;
    previous = &type;
    if (!known_types_.contains(type) && !builtin_.Contains(type)) unknown.insert(type);
  }
  if (unknown.empty()) return {};

  const std::vector<Path> asked(unknown.begin(), unknown.end());
  const auto exist = transaction_.TypesExist(asked);
  if (!exist) return Fail(exist);
  for (std::size_t i = 0; i < asked.size(); ++i) {
    if ((*exist)[i]) known_types_.insert(unknown.extract(asked[i]));
  }
  for (const Write& write : batch) {
    const Node& node = write.node;
    if (!write.stored && node.type != node.path && unknown.contains(node.type)) {
      return Fail(kTypeNotRegistered, fmt::format("cannot create {}: its type {} does not exist",
                                                  node.path.str(), node.type.str()));
    }
  }
  return {};
}

Result<std::vector<Effect>> Writer::Upsert(std::span<Write> batch) {
  if (const auto checked = CheckTypes(batch); !checked) return Fail(checked);
  std::vector<Effect> effects;
  std::vector<StoredNode> inserts;
  std::vector<StoredNode> updates;
  effects.reserve(batch.size());
  inserts.reserve(std::ranges::count(batch, nullptr, &Write::stored));

  for (Write& write : batch) {
    const StoredNode* old = write.stored;
    const SyncBehavior old_claim = old ? old->claim : SyncBehavior::kInclude;
    StoredNode row{.node = std::move(write.node),
                   .version = old ? old->version + 1 : 1,
                   .last_modified = now_,
                   .last_modified_by = author_,
                   .origin = std::move(write.origin),
                   .claim = write.claim.value_or(old_claim)};
    const bool same = old && SaysTheSame(old->node, row.node);
    if (role_ == Role::kLive && old) {
      row.origin = old->origin;
      row.edited = old->edited || (old->origin && !same);
    }

    if (same && row.claim == old_claim) {
      effects.push_back(Effect::kUnchanged);
      if (row.origin == old->origin && row.edited == old->edited) continue;
      row.version = old->version;
      row.last_modified = old->last_modified;
      row.last_modified_by = old->last_modified_by;
    } else {
      effects.push_back(old ? Effect::kUpdated : Effect::kCreated);
      changes_.push_back({old ? Change::Kind::kUpdated : Change::Kind::kCreated, row.node.path});
      if (const auto marked = MarkForOwner(row.node.path, row.claim != old_claim); !marked)
        return Fail(marked);
    }
    (old ? updates : inserts).push_back(std::move(row));
  }

  if (const auto done = inserts.empty() ? Result<>() : transaction_.Insert(inserts); !done) return Fail(done);
  if (const auto done = updates.empty() ? Result<>() : transaction_.Update(updates); !done) return Fail(done);
  return effects;
}

Result<> Writer::Delete(std::span<const StoredNode* const> nodes) {
  std::vector<Path> paths;
  for (const StoredNode* stored : nodes) {
    const Path& path = paths.emplace_back(stored->node.path);
    known_types_.erase(path);
    changes_.push_back({Change::Kind::kDeleted, path});
    if (auto marked = MarkForOwner(path, stored->origin || stored->claim != SyncBehavior::kInclude);
        !marked) {
      return marked;
    }
  }
  return paths.empty() ? Result<>() : transaction_.Delete(paths);
}

Result<> Writer::MarkForOwner(const Path& path, bool everything) {
  if (role_ == Role::kImport || path.IsInHome()) return {};
  const auto owner = GetOwner(transaction_, path.Partition());
  if (!owner) return Fail(owner);
  if (!*owner) return {};
  Announce({Notice::Kind::kSourceTouched, (*owner)->source.str()});
  return MarkTouched(transaction_, (*owner)->source, everything ? Path() : path);
}

Result<> Writer::Commit() {
  return transaction_.Commit({.changes = std::move(changes_), .notices = {notices_.begin(), notices_.end()}});
}

}  // namespace weft::mesh
