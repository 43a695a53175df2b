#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>

#include "source/git_fetch.h"
#include "source/git_tree.h"
#include "source/repositories.h"

namespace weft::source {

// The part of Repositories that serves remote URLs, through the cache. Its methods have the same contracts.
class GitRemotes {
 public:
  explicit GitRemotes(const RepositoryOptions& options) : options_(options) {}

  Result<std::unique_ptr<Tree>> Fetch(const Location& location, const GitUrl& url, std::stop_token stop);
  Result<std::unique_ptr<Tree>> Reopen(const Location& location, const Revision& revision) const;
  void Pin(const Location& location, const Revision& baseline) const;
  void Distrust(const Location& location) const;
  void Release(const resource::Key& source);

 private:
  // The sources that share a cache take turns at it. One that waited takes the answer to a question that was
  // put to the server after it began to wait, so a thousand sources on one branch cost about two fetches.
  struct Turns {
    struct Answer {
      Instant asked;
      Result<ObjectId> id;
    };
    std::mutex mutex;
    std::condition_variable_any free;
    bool taken = false;
    std::map<std::string, Answer> answers;  // By ref.
  };

  [[nodiscard]] std::filesystem::path FolderOf(const Location& location) const;
  [[nodiscard]] GitFiles FilesIn(CacheLease generation, const Location& location) const;
  std::shared_ptr<Turns> Enrol(const resource::Key& source, const std::filesystem::path& folder);
  Result<FetchedRef> FetchInTurn(const Location& location, const GitUrl& url, const std::stop_token& stop);
  Result<FetchedRef> FetchNow(const Location& location, const GitUrl& url, Instant deadline,
                              const std::stop_token& stop) const;

  struct Member {
    std::filesystem::path folder;
    std::shared_ptr<Turns> turns;
  };
  const RepositoryOptions& options_;
  std::mutex mutex_;
  std::map<resource::Key, Member> members_;
};

}  // namespace weft::source
