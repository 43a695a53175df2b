#include "source/git_remotes.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.h"
#include "base/log.h"
#include "base/text.h"
#include "base/time_text.h"

namespace weft::source {

Result<std::unique_ptr<Tree>> GitRemotes::Fetch(const Location& location, const GitUrl& url,
                                                std::stop_token stop) {
  const auto fetched = FetchInTurn(location, url, stop);
  if (!fetched) {
    const std::string context = "cannot fetch " + Printable(RedactedUrl(location.spec.url));
    if (fetched.error().reason != kTimeout) return Fail(fetched, context);
    return Fail(kTimeout, fmt::format("{}: not done within the timeout of {}", context,
                                      FormatDuration(location.spec.timeout)));
  }
  fetched->generation->TouchRef(PinRefOf(location.source));
  TrimCache(options_.cache, options_.max_cache_bytes);
  return OpenGitTree(FilesIn(fetched->generation, location), fetched->id);
}

Result<FetchedRef> GitRemotes::FetchInTurn(const Location& location, const GitUrl& url,
                                           const std::stop_token& stop) {
  const Instant began = std::chrono::steady_clock::now();
  const Instant deadline = began + location.spec.timeout;
  const std::string ref = FullNameOf(location.spec.ref);
  const auto folder = FolderOf(location);
  const auto turns = Enrol(location.source, folder);

  std::unique_lock lock(turns->mutex);
  const auto answered = [&] { return turns->answers.contains(ref) && turns->answers.at(ref).asked >= began; };
  if (!turns->free.wait_until(lock, stop, deadline, [&] { return !turns->taken || answered(); })) {
    return Fail(stop.stop_requested() ? kCancelled : kTimeout, "stopped while waiting for another fetch");
  }
  if (answered()) {
    const auto& id = turns->answers.at(ref).id;
    if (!id) return Fail(id);
    auto generation = CurrentGeneration(folder);
    if (generation && generation->Has(*id)) return FetchedRef{std::move(generation), *id};
    // A new generation has left it behind.
    turns->answers.erase(ref);
    lock.unlock();
    return FetchInTurn(location, url, stop);
  }
  turns->taken = true;
  const Instant asked = std::chrono::steady_clock::now();
  lock.unlock();

  auto fetched = FetchNow(location, url, deadline, stop);

  lock.lock();
  // A timeout or a stop is this source's own, and says nothing of the server.
  if (fetched || (fetched.error().reason != kTimeout && fetched.error().reason != kCancelled)) {
    turns->answers.insert_or_assign(
        ref, Turns::Answer{asked, fetched ? Result<ObjectId>(fetched->id) : Fail(fetched)});
  }
  turns->taken = false;
  turns->free.notify_all();
  return fetched;
}

Result<FetchedRef> GitRemotes::FetchNow(const Location& location, const GitUrl& url, Instant deadline,
                                        const std::stop_token& stop) const {
  const auto ambient = options_.allowed_local ? GitClient::Ambient::kWithheld : GitClient::Ambient::kUsed;
  const auto git = GitClient::Create(url, location.credentials, ambient, deadline, stop);
  if (!git) return Fail(git);
  const auto cache = LockedCache::Lock(FolderOf(location), deadline, stop);
  if (!cache) return Fail(cache);
  return FetchRef(*cache, *git, location.spec.ref, location.expect_change);
}

Result<std::unique_ptr<Tree>> GitRemotes::Reopen(const Location& location, const Revision& revision) const {
  auto generation = CurrentGeneration(FolderOf(location));
  if (!generation) return nullptr;
  return ReopenGitTree(FilesIn(std::move(generation), location), revision);
}

void GitRemotes::Pin(const Location& location, const Revision& baseline) const {
  const auto id = ParseObjectId(baseline);
  const auto generation = CurrentGeneration(FolderOf(location));
  const std::string pin = PinRefOf(location.source);
  // A ref to a missing commit would fail every later fetch.
  if (!id || !generation || generation->ReadRef(pin) == id || !generation->Has(*id)) return;
  if (const auto written = generation->WriteRef(pin, *id); !written) {
    log::Warning("cannot pin a baseline",
                 {{"source", location.source.str()}, {"error", written.error().message}});
  }
}

void GitRemotes::Distrust(const Location& location) const { MarkCacheSuspect(FolderOf(location)); }

void GitRemotes::Release(const resource::Key& source) {
  std::unique_lock lock(mutex_);
  const auto member = members_.extract(source);
  if (!member) return;
  const auto& folder = member.mapped().folder;
  bool needed = std::ranges::any_of(
      members_, [&](const auto& other) { return other.second.turns == member.mapped().turns; });
  lock.unlock();

  if (const auto generation = CurrentGeneration(folder)) {
    generation->RemoveRef(PinRefOf(source));
    needed = needed || generation->HasRefsUnder(kPinRefs);
  }
  if (needed) return;
  if (const auto cache = LockedCache::TryLock(folder)) cache->RemoveAll();
}

// Whoever can name a cache can read it, so the name covers everything that let git into the repository.
std::filesystem::path GitRemotes::FolderOf(const Location& location) const {
  std::string identity = options_.allowed_local ? "confined" : "ambient";
  const auto add = [&](std::string_view text) { identity += fmt::format(" {}:{}", text.size(), text); };
  add(location.spec.url);
  for (const auto& [key, value] : location.credentials) {
    add(key);
    add(value);
  }
  return options_.cache / Sha256Hex(identity).substr(0, 40);
}

GitFiles GitRemotes::FilesIn(CacheLease generation, const Location& location) const {
  return {.objects = generation->objects(),
          .path = location.spec.path,
          .max_files = options_.max_files,
          .lease = std::move(generation)};
}

std::shared_ptr<GitRemotes::Turns> GitRemotes::Enrol(const resource::Key& source,
                                                     const std::filesystem::path& folder) {
  std::unique_lock lock(mutex_);
  if (const auto known = members_.find(source); known != members_.end()) {
    if (known->second.folder == folder) return known->second.turns;
    // Its URL or its credentials have changed.
    lock.unlock();
    Release(source);
    lock.lock();
  }
  const auto peer = std::ranges::find_if(
      members_, [&](const auto& other) { return other.second.folder.native() == folder.native(); });
  auto turns = peer == members_.end() ? std::make_shared<Turns>() : peer->second.turns;
  members_.insert_or_assign(source, Member{folder, turns});
  return turns;
}

}  // namespace weft::source
