#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/names.h"
#include "mesh/store.h"
#include "resource/key.h"

namespace weft::sync {

inline constexpr Reason kDuplicatePath{"DuplicatePath"};
inline constexpr Reason kNoLongerANode{"NoLongerANode"};
inline constexpr Reason kPartitionOwned{"PartitionOwned"};

// Why a prune is held.
inline constexpr Reason kMassPrune{"MassPrune"};
inline constexpr Reason kTypeInUse{"TypeInUse"};
inline constexpr Reason kStillRestricts{"StillRestricts"};
inline constexpr Reason kBecameLink{"BecameLink"};

// One way in which the store differs from the baseline. With these, a later pass needs only the diff.
struct OpenItem {
  // The last two are counted and not listed. A withheld create waits for an invalid access rule to be mended.
  enum class Kind : std::uint8_t { kBlocked, kInvalid, kPreserved, kPruneHeld, kClaimed, kWithheld };
  Kind kind = Kind::kInvalid;
  mesh::Path path;   // Empty for a file whose name gives no path.
  std::string file;  // Printable.
  mesh::Path type;   // The one that a blocked create waits for.
  std::string reason;
  std::string message;

  static OpenItem Invalid(mesh::Path path, std::string_view file, const Error& error);
  [[nodiscard]] std::string Key() const;
  [[nodiscard]] std::string Describe() const;  // One line.
  bool operator==(const OpenItem&) const = default;
};
constexpr auto NamesOf(OpenItem::Kind) {
  return std::array{"blocked", "invalid", "preserved", "pruneHeld", "claimed", "withheld"};
}
inline constexpr std::array kItemKinds{OpenItem::Kind::kBlocked,   OpenItem::Kind::kInvalid,
                                       OpenItem::Kind::kPreserved, OpenItem::Kind::kPruneHeld,
                                       OpenItem::Kind::kClaimed,   OpenItem::Kind::kWithheld};

template <class Value>
struct PerKind {
  std::array<Value, kItemKinds.size()> values{};
  Value& operator[](OpenItem::Kind kind) { return values[static_cast<std::size_t>(kind)]; }
  const Value& operator[](OpenItem::Kind kind) const { return values[static_cast<std::size_t>(kind)]; }
};

// Some or all of a source's open items, by kind and key. Only invalid files ever share a key.
class OpenItems {
 public:
  using Shelf = std::map<std::string, std::vector<OpenItem>>;

  void Add(OpenItem item);
  // Takes out every key of `before`, and puts in those of `after`.
  void Replace(const OpenItems& before, const OpenItems& after);

  [[nodiscard]] const Shelf& shelf(OpenItem::Kind kind) const { return shelves_[kind]; }
  [[nodiscard]] auto Of(OpenItem::Kind kind) const {
    return shelves_[kind] | std::views::values | std::views::join;
  }
  [[nodiscard]] std::int64_t Count(OpenItem::Kind kind) const;
  [[nodiscard]] const OpenItem* Find(OpenItem::Kind kind, const mesh::Path& path) const;

 private:
  PerKind<Shelf> shelves_;
};

// Sets "blocked", "invalid", "preserved" and "pruneHeld", as the report has them.
void to_json(Json& json, const OpenItems& items);

// A source's open items in the store.
class ItemShelves {
 public:
  ItemShelves(mesh::Snapshot& snapshot, resource::Key source)
      : snapshot_(snapshot), source_(std::move(source)) {}

  Result<std::vector<OpenItem>> Scan(OpenItem::Kind kind, std::size_t limit = mesh::kAllRecords) const;
  Result<OpenItems> All() const;
  // Adds the items of one kind that have these keys.
  Result<> Collect(OpenItem::Kind kind, std::span<const std::string> keys, OpenItems& into) const;

 private:
  mesh::Snapshot& snapshot_;
  resource::Key source_;
};

// As OpenItems::Replace, writing only what differs.
Result<> ReplaceItems(mesh::Transaction& transaction, const resource::Key& source, const OpenItems& before,
                      const OpenItems& after);

}  // namespace weft::sync
