#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "base/clock.h"
#include "base/file.h"
#include "source/git_objects.h"

// The cache on disk, shared between threads and processes:
//
//   CACHE/KEY/           one URL with one set of credentials; locked exclusively by whoever fetches
//   CACHE/KEY/current    a link to the newest generation
//   CACHE/KEY/NAME/      a generation: a bare repository that only ever grows; its readers share a lock on it
//
// To shrink or repair a cache is to make a new generation, so a reader never loses an object.
namespace weft::source {

// Stays on disk for as long as this lives.
class CacheGeneration {
 public:
  CacheGeneration(std::filesystem::path path, Descriptor lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path objects() const { return path_ / "objects"; }
  [[nodiscard]] bool Has(const ObjectId& id) const;

  [[nodiscard]] std::optional<ObjectId> ReadRef(const std::string& name) const;
  // These need no lock, so they never wait for a fetch.
  Result<> WriteRef(const std::string& name, const ObjectId& id) const;
  void RemoveRef(const std::string& name) const;
  void TouchRef(const std::string& name) const;
  [[nodiscard]] bool HasRefsUnder(const std::string& prefix) const;
  void RemoveForgottenRefs(const std::string& prefix) const;

  // Whether it has so many packs, or so much besides its largest, that a new generation would pay.
  [[nodiscard]] bool IsBloated() const;
  // Removes the locks and partial packs of a git that was killed.
  void RemoveLeftovers() const;

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};
using CacheLease = std::shared_ptr<const CacheGeneration>;

// Null when there is none.
CacheLease CurrentGeneration(const std::filesystem::path& folder);
void MarkCacheSuspect(const std::filesystem::path& folder);

// The right to fetch into one CACHE/KEY, and to change its generations.
class LockedCache {
 public:
  static Result<LockedCache> Lock(const std::filesystem::path& folder, Instant deadline,
                                  std::stop_token stop);
  static std::optional<LockedCache> TryLock(const std::filesystem::path& folder);

  [[nodiscard]] CacheLease Current() const { return CurrentGeneration(folder_); }
  [[nodiscard]] Result<CacheLease> NewGeneration() const;
  Result<> MakeCurrent(const CacheGeneration& generation) const;
  [[nodiscard]] bool IsSuspect() const;
  void ClearSuspicion() const;

  // Each leaves a generation that is being read.
  void RemoveOldGenerations() const;
  void RemoveAll() const;

 private:
  LockedCache(std::filesystem::path folder, Descriptor lock)
      : folder_(std::move(folder)), lock_(std::move(lock)) {}
  std::filesystem::path folder_;
  Descriptor lock_;
};

// Removes what was not fetched into for a week, and, while the cache is larger than `max_bytes`, for an hour.
// It looks at most every ten minutes.
void TrimCache(const std::filesystem::path& cache, std::uintmax_t max_bytes);

}  // namespace weft::source
