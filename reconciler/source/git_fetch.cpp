#include "source/git_fetch.h"

#include <fmt/format.h>

#include "base/digest.h"
#include "base/log.h"
#include "base/text.h"
#include "source/git_errors.h"
#include "source/git_tree.h"

namespace weft::source {
namespace {

const std::string kAllRefs = "refs/all";

// What may be the cache's fault rather than the server's.
bool MayBeDamage(const Error& error) { return error.reason == kFetchFailed || error.reason == kReadFailed; }

class RefFetch {
 public:
  RefFetch(const LockedCache& cache, const GitClient& git, const resource::GitRef& ref)
      : cache_(cache),
        git_(git),
        kind_(ref.kind),
        name_(FullNameOf(ref)),
        commit_(ParseObjectId(name_)),
        tip_("refs/tips/" + Sha256Hex(name_).substr(0, 32)) {}

  Result<FetchedRef> Run(bool expect_change) {
    CacheLease generation = cache_.Current();
    const auto sound = generation ? IsSound(*generation) : false;
    if (!sound) return Fail(sound);
    if (*sound) {
      const auto id = Update(*generation, expect_change);
      if (id) return FetchedRef{Shrunk(std::move(generation)), *id};
      if (!MayBeDamage(id.error())) return Fail(id);
    }
    return Rebuild(generation != nullptr);
  }

 private:
  Result<bool> IsSound(const CacheGeneration& generation) const {
    if (!cache_.IsSuspect()) return true;
    const auto checked = git_.Run(generation.path(), {"fsck", "--no-dangling", "--no-progress"});
    if (!checked && (checked.error().reason == kCancelled || checked.error().reason == kTimeout))
      return Fail(checked);
    if (checked) cache_.ClearSuspicion();
    return checked.has_value();
  }

  // The old generation stays current until the new one has proved better.
  Result<FetchedRef> Rebuild(bool had_one) {
    auto generation = cache_.NewGeneration();
    if (!generation) return Fail(generation);
    const auto id = Update(**generation, true);
    // A history that was searched in vain is kept, so that the next try fetches only what is new.
    if (!id && !has_history_) return Fail(id);
    if (const auto made = cache_.MakeCurrent(**generation); !made) return Fail(made);
    cache_.ClearSuspicion();
    if (had_one) log::Warning("rebuilt a damaged git cache", {{"url", git_.address()}});
    if (!id) return Fail(id);
    return FetchedRef{Shrunk(std::move(*generation)), *id};
  }

  Result<ObjectId> Update(const CacheGeneration& generation, bool expect_change) {
    has_history_ = false;
    auto id = generation.ReadRef(tip_);
    const auto current = id && (commit_ || !expect_change) ? IsCurrent(generation, *id) : false;
    if (!current) return Fail(current);
    if (!*current) {
      if (const auto fetched = Download(generation); !fetched) return Fail(fetched);
      downloaded_ = true;
      id = generation.ReadRef(tip_);
    }
    if (!id) return Fail(kFetchFailed, "git fetched nothing for " + Quoted(name_));
    if (const auto tree = OpenGitTree({.objects = generation.objects()}, *id); !tree) return Fail(tree);
    return *id;
  }

  // A shallow fetch asks for a pack and walks the whole tree even when nothing is new. Listing costs far
  // less.
  Result<bool> IsCurrent(const CacheGeneration& generation, const ObjectId& id) const {
    if (commit_) return id == commit_;
    std::vector<std::string> arguments{"ls-remote", "--", git_.address(), name_};
    // The server is told of these two filters, but not of the name.
    if (kind_ == resource::GitRef::Kind::kBranch) arguments.insert(arguments.begin() + 1, "--heads");
    if (kind_ == resource::GitRef::Kind::kTag) arguments.insert(arguments.begin() + 1, "--tags");
    const auto listing = git_.Run(generation.path(), arguments);
    if (!listing) return Fail(listing);
    // In the order in which git completes a short name.
    for (const std::string_view prefix : {"", "refs/", "refs/tags/", "refs/heads/"}) {
      const std::string line_end = fmt::format("\t{}{}\n", prefix, name_);
      if (listing->contains(line_end)) return listing->contains(HexOf(id) + line_end);
    }
    return false;
  }

  Result<> Download(const CacheGeneration& generation) {
    generation.RemoveLeftovers();
    const std::string refspec = fmt::format("+{}:{}", name_, tip_);
    auto fetched = GitFetch(generation, git_.address(), {refspec}, {"--depth=1"});
    if (!fetched && fetched.error().message.contains("does not support shallow")) {
      fetched = GitFetch(generation, git_.address(), {refspec}, {});
    }
    if (!fetched && commit_ && fetched.error().reason == kRefNotFound) return SearchHistory(generation);
    return fetched;
  }

  // For a server that will not give a commit by its hash.
  Result<> SearchHistory(const CacheGeneration& generation) {
    // Unlike --unshallow, this depth is accepted whether or not the cache is shallow. Pruning keeps a deleted
    // branch "a" out of the way of a new "a/b".
    auto fetched =
        GitFetch(generation, git_.address(),
                 {"+refs/heads/*:" + kAllRefs + "/heads/*", "+refs/tags/*:" + kAllRefs + "/tags/*"},
                 {"--depth=2147483647", "--prune"});
    if (!fetched) return fetched;
    has_history_ = true;
    if (!generation.Has(*commit_)) return Fail(kRefNotFound, "no branch or tag leads to the commit " + name_);
    return generation.WriteRef(tip_, *commit_);
  }

  Result<> GitFetch(const CacheGeneration& into, const std::string& from,
                    const std::vector<std::string>& refspecs, const std::vector<std::string>& options) const {
    std::vector<std::string> arguments{"fetch",
                                       "--quiet",
                                       "--no-tags",
                                       "--no-recurse-submodules",
                                       "--no-auto-gc",
                                       "--no-write-fetch-head",
                                       "--no-write-commit-graph"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    arguments.insert(arguments.end(), {"--", from});
    arguments.insert(arguments.end(), refspecs.begin(), refspecs.end());
    if (const auto ran = git_.Run(into.path(), arguments); !ran) return Fail(ran);
    return {};
  }

  // Copies the tip and the pins into a new generation, if that is due. A failure only leaves the cache large.
  CacheLease Shrunk(CacheLease old) const {
    if (!has_history_ && !(downloaded_ && old->IsBloated())) return old;
    old->RemoveForgottenRefs(kPinRefs);
    const auto fresh = cache_.NewGeneration();
    if (!fresh) return old;
    const auto copied =
        GitFetch(**fresh, "../" + old->path().filename().native(),
                 {fmt::format("+{0}:{0}", tip_), fmt::format("+{0}/*:{0}/*", kPinRefs)}, {"--depth=1"});
    if (copied && cache_.MakeCurrent(**fresh)) return *fresh;
    if (!copied && MayBeDamage(copied.error())) MarkCacheSuspect(old->path().parent_path());
    return old;
  }

  const LockedCache& cache_;
  const GitClient& git_;
  resource::GitRef::Kind kind_;
  std::string name_;
  std::optional<ObjectId> commit_;
  std::string tip_;
  bool downloaded_ = false;
  bool has_history_ = false;
};

}  // namespace

std::string PinRefOf(const resource::Key& source) {
  return kPinRefs + "/" + Sha256Hex(source.str()).substr(0, 32);
}

Result<FetchedRef> FetchRef(const LockedCache& cache, const GitClient& git, const resource::GitRef& ref,
                            bool expect_change) {
  auto fetched = RefFetch(cache, git, ref).Run(expect_change);
  cache.RemoveOldGenerations();
  return fetched;
}

}  // namespace weft::source
