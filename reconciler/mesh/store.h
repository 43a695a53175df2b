#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "mesh/change.h"
#include "mesh/node.h"

namespace weft::mesh {

// Every failure of a store at work. It says nothing about any node, and trying again may help.
inline constexpr Reason kStoreUnavailable{"StoreUnavailable"};

enum class Scope { kExact, kChildren, kDescendants, kSubtree };
constexpr auto NamesOf(Scope) { return std::array{"exact", "children", "descendants", "subtree"}; }

// kSmallContent bounds the memory of a scan: content of more bytes than this comes as kLargeContent.
enum class Detail { kWhole, kWithoutContent, kSmallContent };
inline constexpr std::size_t kSmallContentLength = 32'768;
inline constexpr std::string_view kLargeContent = "?";

struct Range {
  Path anchor;
  Scope scope = Scope::kSubtree;
  Path after;                // Only paths that sort after this one.
  std::optional<Path> type;  // Only nodes of this type.
  std::size_t limit = 1000;
  Detail detail = Detail::kWhole;
};

// State that is not a node. A shelf is a named, ordered map; its owner gives keys (any bytes but NUL, at most
// 2,000) and values (UTF-8) their meaning.
struct Record {
  std::string key;
  std::string value;
  bool operator==(const Record&) const = default;
};
inline constexpr std::size_t kAllRecords = std::numeric_limits<std::int64_t>::max();

// One consistent view of the store, used by one thread at a time. Calls that take many keys answer in their
// order, and make no round trip per key.
class Snapshot {
 public:
  virtual ~Snapshot() = default;

  virtual Result<std::vector<std::optional<StoredNode>>> Get(std::span<const Path> paths) = 0;
  // In path order. Fewer than `limit` means that there are no more. The cost follows the page, not the
  // partition.
  virtual Result<std::vector<StoredNode>> Scan(const Range& range) = 0;
  // Every node that carries a claim, without content. The cost follows their number.
  virtual Result<std::vector<StoredNode>> Claims() = 0;

  // In a transaction, no other transaction can delete a node found here until this one ends.
  virtual Result<std::vector<bool>> TypesExist(std::span<const Path> types) = 0;
  // How many other nodes outside users' homes have each type, counting to `at_most`. In a transaction, no
  // other transaction can add an instance (having asked TypesExist) until this one ends.
  virtual Result<std::vector<std::int64_t>> CountInstances(std::span<const Path> types,
                                                           std::int64_t at_most) = 0;

  virtual Result<std::vector<std::optional<std::string>>> GetRecords(std::string_view shelf,
                                                                     std::span<const std::string> keys) = 0;
  // The first `limit` records, in the byte order of their keys.
  virtual Result<std::vector<Record>> ScanRecords(std::string_view shelf, std::size_t limit) = 0;

  // The newest log entry that this view includes.
  virtual Result<Position> Head() = 0;
};

// Sees its own writes, and everything committed before its locks were granted. Destroying it rolls it back.
// Nodes are written only by Writer, which holds the rules.
class Transaction : public Snapshot {
 public:
  // None of them is stored.
  virtual Result<> Insert(std::span<const StoredNode> nodes) = 0;
  // All of them are stored. The path's spelling is replaced too.
  virtual Result<> Update(std::span<const StoredNode> nodes) = 0;
  virtual Result<> Delete(std::span<const Path> paths) = 0;
  virtual Result<> PutRecords(std::string_view shelf, std::span<const Record> records) = 0;
  virtual Result<> DeleteRecords(std::string_view shelf, std::span<const std::string> keys) = 0;

  // Durable on return. Logs `changes` as one entry unless it is empty.
  virtual Result<> Commit(const ChangeSet& changes) = 0;
};

// The entries after a position, oldest first; perhaps not all of them.
struct LogPage {
  std::vector<ChangeSet> entries;
  // Set, with no entries, when the log no longer reaches back that far or has been replaced: go on from here.
  std::optional<Position> resume_at;
};

// Thread-safe, and shared with other processes. It outlives its snapshots and transactions.
class Store {
 public:
  virtual ~Store() = default;

  // Never waits for a writer.
  virtual Result<std::unique_ptr<Snapshot>> Read() = 0;
  // Waits for as long as another transaction holds one of the named locks, or until stopped (kCancelled). A
  // store may lock more than it is asked to. Whoever writes a node holds its PartitionLock.
  virtual Result<std::unique_ptr<Transaction>> Begin(std::span<const std::string> locks,
                                                     std::stop_token stop) = 0;

  // Waits until there is an entry after `after`, from any process, or until stopped (kCancelled).
  virtual Result<LogPage> AwaitChanges(Position after, std::stop_token stop) = 0;

  // Called on becoming the leader for `lease`: ends the open transactions of earlier leaders, which may be
  // frozen.
  virtual Result<> Lead(std::string_view lease) = 0;
};

inline std::string PartitionLock(const Path& path) { return "partition/" + path.Partition().Folded(); }

}  // namespace weft::mesh
