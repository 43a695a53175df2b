#pragma once

#include <string>

#include "resource/sync_source.h"
#include "source/git_cache.h"
#include "source/git_client.h"

namespace weft::source {

// The ref that keeps a source's baseline in a cache.
std::string PinRefOf(const resource::Key& source);
inline const std::string kPinRefs = "refs/pins";

struct FetchedRef {
  CacheLease generation;
  ObjectId id;  // A commit, or a tag object.
};

// Brings one ref into the cache, without its history. It repairs a damaged cache and shrinks a bloated one.
Result<FetchedRef> FetchRef(const LockedCache& cache, const GitClient& git, const resource::GitRef& ref,
                            bool expect_change);

}  // namespace weft::source
