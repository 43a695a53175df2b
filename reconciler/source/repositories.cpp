#include "source/repositories.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "source/directory_tree.h"
#include "source/git_local.h"
#include "source/git_remotes.h"
#include "source/git_tree.h"
#include "source/git_url.h"

namespace weft::source {
namespace {

// With its links followed, as far as it exists. Empty if that cannot be told.
std::filesystem::path RealPath(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
}

bool LiesUnder(const std::filesystem::path& real, const std::filesystem::path& folder) {
  const auto relative = real.lexically_relative(RealPath(folder));
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace

struct Repositories::State {
  // The cache holds other sources' private repositories, so no --allow-local opens it.
  [[nodiscard]] bool Allows(const std::filesystem::path& path) const {
    if (!options.allowed_local) return true;
    const auto real = RealPath(path);
    return !LiesUnder(real, options.cache) &&
           std::ranges::any_of(*options.allowed_local,
                               [&](const auto& folder) { return LiesUnder(real, folder); });
  }

  [[nodiscard]] Result<> CheckLocal(const std::filesystem::path& path) const {
    if (Allows(path)) return {};
    return Fail(kLocationRefused,
                fmt::format("the local path {} is not under a folder given with --allow-local",
                            Quoted(path.native())));
  }

  [[nodiscard]] Result<> CheckDirectory(const resource::SyncSourceSpec& spec) const {
    if (auto allowed = CheckLocal(spec.directory); !allowed) return allowed;
    return CheckLocal(spec.directory / spec.path);
  }

  [[nodiscard]] Result<GitUrl> CheckedUrl(const resource::SyncSourceSpec& spec) const {
    auto url = ParseGitUrl(spec.url);
    if (!url) return url;
    if (const auto ref = CheckGitRef(spec.ref, url->transport); !ref) return Fail(ref);
    if (url->transport == GitUrl::Transport::kLocal) {
      if (const auto allowed = CheckLocal(url->address); !allowed) return Fail(allowed);
    }
    return url;
  }

  [[nodiscard]] Result<LocalRepository> OpenLocal(const GitUrl& url) const {
    auto repository = LocalRepository::Open(url.address);
    if (repository && options.allowed_local &&
        !std::ranges::all_of(repository->Folders(), [&](const auto& folder) { return Allows(folder); })) {
      return Fail(kLocationRefused,
                  Quoted(url.address) + " keeps its objects outside the folders given with --allow-local");
    }
    return repository;
  }

  [[nodiscard]] GitFiles FilesOf(const LocalRepository& repository,
                                 const resource::SyncSourceSpec& spec) const {
    return {.objects = repository.objects(), .path = spec.path, .max_files = options.max_files};
  }

  [[nodiscard]] Result<std::unique_ptr<Tree>> ListDirectory(const resource::SyncSourceSpec& spec,
                                                            std::stop_token stop) const {
    if (const auto allowed = CheckDirectory(spec); !allowed) return Fail(allowed);
    return OpenDirectory(spec.directory, spec.path, options.max_files, std::move(stop));
  }

  RepositoryOptions options;
  GitRemotes remotes{options};
};

Repositories::Repositories(RepositoryOptions options) : state_(new State{.options = std::move(options)}) {}

Repositories::~Repositories() = default;

std::size_t Repositories::max_files() const { return state_->options.max_files; }

Result<> Repositories::Check(const resource::SyncSourceSpec& spec) const {
  if (!spec.directory.empty()) return state_->CheckDirectory(spec);
  if (const auto url = state_->CheckedUrl(spec); !url) return Fail(url);
  return {};
}

Result<std::unique_ptr<Tree>> Repositories::Fetch(const Location& location, std::stop_token stop) {
  const auto& spec = location.spec;
  if (!spec.directory.empty()) return state_->ListDirectory(spec, std::move(stop));
  const auto url = state_->CheckedUrl(spec);
  if (!url) return Fail(url);
  if (url->transport != GitUrl::Transport::kLocal)
    return state_->remotes.Fetch(location, *url, std::move(stop));

  const auto repository = state_->OpenLocal(*url);
  if (!repository) return Fail(repository);
  const auto id = repository->Resolve(spec.ref);
  if (!id) return Fail(id);
  return OpenGitTree(state_->FilesOf(*repository, spec), *id);
}

Result<std::unique_ptr<Tree>> Repositories::Reopen(const Location& location, const Revision& revision,
                                                   std::stop_token stop) {
  const auto& spec = location.spec;
  if (!spec.directory.empty()) {
    auto tree = state_->ListDirectory(spec, std::move(stop));
    if (tree && (*tree)->revision() != revision) return nullptr;
    return tree;
  }
  const auto url = state_->CheckedUrl(spec);
  if (!url) return Fail(url);
  if (url->transport != GitUrl::Transport::kLocal) return state_->remotes.Reopen(location, revision);

  const auto repository = state_->OpenLocal(*url);
  if (!repository) return Fail(repository);
  return ReopenGitTree(state_->FilesOf(*repository, spec), revision);
}

void Repositories::Pin(const Location& location, const Revision& baseline) {
  if (!IsLocal(location.spec)) state_->remotes.Pin(location, baseline);
}

void Repositories::Distrust(const Location& location) {
  if (!IsLocal(location.spec)) state_->remotes.Distrust(location);
}

void Repositories::Release(const resource::Key& source) { state_->remotes.Release(source); }

bool IsLocal(const resource::SyncSourceSpec& spec) {
  if (!spec.directory.empty()) return true;
  const auto url = ParseGitUrl(spec.url);
  return url && url->transport == GitUrl::Transport::kLocal;
}

bool NamesGitRepository(std::string_view argument) {
  const std::filesystem::path path(argument);
  std::error_code absent;
  if (std::filesystem::is_directory(path, absent)) {
    return std::filesystem::is_regular_file(path / "HEAD", absent) &&
           std::filesystem::is_directory(path / "objects", absent) &&
           std::filesystem::is_directory(path / "refs", absent);
  }
  return argument.find(':') < argument.find('/');
}

}  // namespace weft::source
