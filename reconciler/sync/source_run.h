#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>

#include "sync/report.h"
#include "sync/request.h"
#include "sync/source_reconciler.h"
#include "sync/status.h"

namespace weft::sync {

// One live SyncSource between reconciles: its fetch in flight, and when the next is due. All that has to
// outlast the process is in the store.
class SourceRun {
 public:
  SourceRun(const SourceWorld& world, SourceTracker& tracker, Waker& waker, source::FetchPool& fetches,
            const resource::Manifest& manifest);

  [[nodiscard]] const std::string& uid() const { return uid_; }
  resource::Next Step(const resource::Manifest& manifest, const std::stop_token& stop);

 private:
  struct Fetched {
    Result<std::unique_ptr<source::Tree>> tree;
    Duration took{};
  };
  struct Fetch {
    std::string requested_at;
    std::string serial;
    Instant started;
    std::future<Fetched> result;
    source::FetchPool::Handle job;
  };

  resource::Next Halt(const resource::Manifest& manifest, const std::optional<Error>& stalled);
  resource::Next Advance(const resource::Manifest& manifest, const std::stop_token& stop);
  [[nodiscard]] resource::Next WhenNext() const;
  void StartFetch(const resource::Manifest& manifest, const std::stop_token& stop);
  Result<> Prepare();
  void FinishFetch(const resource::Manifest& manifest, const std::stop_token& stop);
  Result<> Revisit(const resource::Manifest& manifest, const std::stop_token& stop);
  void Accept(const Report& report);
  [[nodiscard]] Request RequestFor(const resource::Manifest& manifest, const std::stop_token& stop) const;
  Result<> Publish(const resource::Manifest& manifest, const Situation& situation);

  const SourceWorld& world_;
  SourceTracker& tracker_;
  Waker& waker_;
  source::FetchPool& fetches_;
  const std::string uid_;

  source::Location location_;
  SourceState state_;  // As last seen, so that status can be given while the store is down.
  std::optional<Fetch> fetch_;
  std::int64_t fetched_generation_ = 0;  // These two are as they were when the last fetch started.
  decltype(resource::Manifest::annotations) fetched_annotations_;
  std::optional<Error> failure_;
  Instant due_;
  std::int64_t settled_generation_ = 0;  // The newest that has had a pass.
  std::string handled_request_;
};

}  // namespace weft::sync
