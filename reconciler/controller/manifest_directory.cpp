#include "controller/manifest_directory.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/log.h"

namespace weft::controller {
namespace {

// Network file systems send no notice of what another machine writes.
constexpr Duration kRereadInterval = std::chrono::minutes(1);

}  // namespace

Result<std::unique_ptr<ManifestDirectory>> ManifestDirectory::Open(const std::filesystem::path& path,
                                                                   std::vector<DirectoryKind> kinds,
                                                                   mesh::Store& store, const Clock& clock,
                                                                   const std::stop_token& stop) {
  std::error_code error;
  if (!std::filesystem::exists(std::filesystem::status(path, error))) {
    return Fail(kIoError, fmt::format("{}: {}", path.native(), error.message()));
  }
  // Links are not resolved: the coverage has to stay the same when one is swapped.
  auto absolute = std::filesystem::absolute(path, error).lexically_normal();
  if (!absolute.has_filename()) absolute = absolute.parent_path();

  std::unique_ptr<ManifestDirectory> directory(
      new ManifestDirectory(std::move(absolute), std::move(kinds), store, clock, stop));
  if (const auto read = directory->Refresh(); !read) return Fail(read);
  directory->follower_ = std::jthread(std::bind_front(&ManifestDirectory::Follow, directory.get()));
  return directory;
}

ManifestDirectory::ManifestDirectory(std::filesystem::path path, std::vector<DirectoryKind> kinds,
                                     mesh::Store& store, const Clock& clock, const std::stop_token& stop)
    : path_(std::move(path)),
      kinds_(std::move(kinds)),
      close_on_stop_(stop, [this] { closing_.request_stop(); }),
      watcher_(
          [this](const resource::Key&) {
            const std::scoped_lock lock(mutex_);
            stale_ = true;
            woken_.notify_one();
          },
          Reach::kTopLevel) {
  for (const DirectoryKind& kind : kinds_) {
    feeds_.try_emplace(kind.kind->name, kind, "directory:" + path_.native(), store, clock,
                       closing_.get_token());
  }
  watcher_.Watch({}, path_);
}

Result<std::optional<resource::Secret>> ManifestDirectory::Get(const resource::Key& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = secrets_.find(key);
  if (found == secrets_.end()) return std::nullopt;
  return found->second;
}

std::vector<Error> ManifestDirectory::Problems() const {
  const std::scoped_lock lock(mutex_);
  return problems_;
}

void ManifestDirectory::Follow(const std::stop_token& stop) {
  const std::stop_callback close(stop, [this] { closing_.request_stop(); });
  for (Result<> last;;) {
    const Duration pause = !last || AwaitsAbsence() ? kAbsenceBeforeDeletion : kRereadInterval;
    {
      std::unique_lock lock(mutex_);
      woken_.wait_for(lock, closing_.get_token(), pause, [this] { return std::exchange(stale_, false); });
    }
    if (closing_.stop_requested()) return;
    const Result<> read = Refresh();
    if (!read && last && read.error().reason != kCancelled) {
      log::Warning("changed manifests wait for the store", {{"error", read.error().message}});
    }
    last = read;
  }
}

Result<> ManifestDirectory::Refresh() {
  Listing listing = ReadManifests(path_, kinds_);
  const bool clean = listing.problems.empty();
  // Secrets go first, so that a source which arrives with its Secret finds it.
  TakeSecrets(std::move(listing.secrets), clean);
  Result<> applied;
  for (const DirectoryKind& kind : kinds_) {
    const std::string_view name = kind.kind->name;
    if (applied) applied = feeds_.at(name).Apply(listing.manifests[name], clean);
  }
  TakeProblems(std::move(listing.problems));
  return applied;
}

void ManifestDirectory::TakeProblems(std::vector<Error> problems) {
  const std::scoped_lock lock(mutex_);
  std::set<std::string_view> known;
  for (const Error& problem : problems_) known.insert(problem.message);
  for (const Error& problem : problems) {
    if (known.contains(problem.message)) continue;
    log::Error("faulty manifest; nothing is deleted until it is mended",
               {{"reason", problem.reason.name()}, {"error", problem.message}});
  }
  if (problems.empty() && !problems_.empty()) log::Info("every manifest reads cleanly again");
  problems_ = std::move(problems);
}

void ManifestDirectory::TakeSecrets(std::map<resource::Key, resource::Secret> secrets, bool complete) {
  std::set<std::string> changed_namespaces;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [key, secret] : secrets) {
      const auto before = secrets_.find(key);
      if (before == secrets_.end() || before->second != secret) changed_namespaces.insert(key.ns);
    }
    if (!complete) secrets.merge(secrets_);
    secrets_ = std::move(secrets);
  }
  // A mended password should not have to wait out its source's backoff.
  for (const std::string& ns : changed_namespaces) {
    for (const auto& [kind, feed] : feeds_) feed.Touch(ns);
  }
}

bool ManifestDirectory::AwaitsAbsence() const {
  return std::ranges::any_of(feeds_, [](const auto& each) { return each.second.AwaitsAbsence(); });
}

}  // namespace weft::controller
