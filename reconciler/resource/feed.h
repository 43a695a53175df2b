#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/json.h"
#include "base/listeners.h"
#include "base/result.h"
#include "base/yaml.h"
#include "resource/key.h"

namespace weft::resource {

inline constexpr std::string_view kGroup = "weft.dev";
inline constexpr std::string_view kApiVersion = "weft.dev/v1alpha1";
inline constexpr std::string_view kFinalizer = "weft.dev/finalizer";

// A resource as a feed delivers it. Each kind's own header turns it into typed values.
struct Manifest {
  Key key;
  std::string uid;              // Differs for a resource that was deleted and made again.
  std::int64_t generation = 1;  // Rises when the spec changes.
  WallTime created;
  std::map<std::string, std::string, std::less<>> annotations;
  bool has_finalizer = false;
  bool deleting = false;                     // Deleted, and kept only by the finalizer.
  std::filesystem::path file;                // Absolute. Empty in a cluster.
  std::shared_ptr<const Document> document;  // Holds at least "spec".
  std::shared_ptr<const Json> status;        // As last written; null before that.
};

struct Kind {
  std::string_view name;    // SyncSource
  std::string_view plural;  // syncsources
  // When set, a manifest that fails it makes its file unclean, which puts off deletions from a directory.
  Result<> (*check)(const Manifest&) = nullptr;

  // The store's record shelf on which both feeds keep each resource's status, under its Key::str().
  [[nodiscard]] std::string StatusShelf() const { return "status/" + std::string(name); }
};

struct Event {
  enum class Type { kNormal, kWarning };
  Type type = Type::kNormal;
  std::string reason;
  std::string message;
};

// The resources of one kind, and the place where their status goes. Thread-safe.
class Feed {
 public:
  virtual ~Feed() = default;

  // From memory. Shows what WriteStatus and SetFinalizer have written. Nullopt means "deleted" only once
  // Complete.
  [[nodiscard]] virtual std::optional<Manifest> Find(const Key& key) const = 0;
  [[nodiscard]] virtual std::vector<Key> Keys() const = 0;
  // Whether everything has been listed, without fault, at least once.
  [[nodiscard]] virtual bool Complete() const = 0;
  // Names what this feed would list in a namespace, the same after a restart; nullopt where it does not look.
  // It tells a resource that was deleted while we were down from one that another operator handles.
  [[nodiscard]] virtual std::optional<std::string> Coverage(std::string_view ns) const = 0;

  // Called when a resource appears or goes, or its spec, annotations or deletion change; never for status.
  [[nodiscard]] virtual Subscription OnChange(std::function<void(const Key&)> listener) = 0;

  // Replaces the status, unless it is the same already. A resource that is gone or has another UID is left
  // alone.
  virtual Result<> WriteStatus(const Manifest& manifest, const Json& status) = 0;
  virtual Result<> SetFinalizer(const Manifest& manifest, bool present) = 0;
  // For transitions. Best effort, and does not wait.
  virtual void Emit(const Manifest& manifest, const Event& event) = 0;
};

// Decoded values by key.
using Secret = std::map<std::string, std::string, std::less<>>;

class Secrets {
 public:
  virtual ~Secrets() = default;
  // Found, absent or failed.
  virtual Result<std::optional<Secret>> Get(const Key& key) = 0;
};

}  // namespace weft::resource
