#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "mesh/builtin_types.h"
#include "mesh/store.h"

namespace weft::mesh {

inline constexpr Reason kTypeNotRegistered{"TypeNotRegistered"};

struct Write {
  Node node;
  const StoredNode* stored = nullptr;  // What this transaction read at the path; null if nothing is there.
  std::optional<Origin> origin;        // Set by an import, and only by one.
  std::optional<SyncBehavior> claim;   // Nullopt keeps the claim as it is.
};

enum class Effect : std::uint8_t { kCreated, kUpdated, kUnchanged };

// The one way in which nodes are written. After a failure, drop the transaction.
class Writer {
 public:
  // What a live writer does to a source's partition is marked for that source's next pass.
  enum class Role { kImport, kLive };

  Writer(Transaction& transaction, const BuiltinTypes& builtin, Role role, std::string author, WallTime now);

  // Replaces each node whole, and raises its version only if something changed. Refuses to create a node
  // whose type is not built in, stored, or the node itself. Takes the nodes out of `batch`, whose paths are
  // distinct.
  Result<std::vector<Effect>> Upsert(std::span<Write> batch);
  Result<> Delete(std::span<const StoredNode* const> nodes);
  void Announce(Notice notice) { notices_.insert(std::move(notice)); }

  // Listeners hear of the changes only through the log, so never of a transaction that was rolled back.
  Result<> Commit();

 private:
  Result<> CheckTypes(std::span<const Write> batch);
  Result<> MarkForOwner(const Path& path, bool everything);

  Transaction& transaction_;
  const BuiltinTypes& builtin_;
  Role role_;
  std::string author_;
  WallTime now_;
  std::unordered_set<Path> known_types_;
  std::vector<Change> changes_;
  std::set<Notice> notices_;
};

}  // namespace weft::mesh
