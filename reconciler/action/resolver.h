#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "action/lookup.h"
#include "action/topics.h"
#include "action/waiting.h"
#include "mesh/change_feed.h"
#include "mesh/reads.h"
#include "metrics/metrics.h"
#include "resource/reconciler.h"
#include "sync/progress.h"

namespace weft::action {

inline constexpr Reason kNoRecord{"NoRecord"};
inline constexpr Reason kAmbiguousRecord{"AmbiguousRecord"};
inline constexpr Reason kRecordUnreadable{"RecordUnreadable"};
inline constexpr Reason kIndexUnanswered{"IndexUnanswered"};
inline constexpr Reason kAwaitingRecord{"AwaitingRecord"};
inline constexpr Reason kAwaitingSource{"AwaitingSource"};

inline constexpr Duration kIndexBudget = std::chrono::seconds(30);

struct ResolverOptions {
  std::vector<mesh::Path> homes{mesh::Path::Trusted("Deployments")};
  Duration grace = std::chrono::seconds(10);
};

// Where records are found, and who tells of their arrival.
struct RecordSources {
  mesh::Store& store;
  mesh::Index& index;
  mesh::PointReader& reader;
  mesh::ChangeFeed& changes;
  sync::SourceProgress& progress;
};

// What the resolutions of one process share. It outlives them.
class Resolver {
 public:
  Resolver(RecordSources sources, ResolverOptions options, const Clock& clock, metrics::ActionMetrics metrics,
           resource::Wake wake);

 private:
  friend class Resolution;

  const RecordSources sources_;
  const ResolverOptions options_;
  const Clock& clock_;
  const metrics::ActionMetrics metrics_;
  const resource::Wake wake_;
  Topics<mesh::Path> written_;
  Topics<resource::Key> source_moved_;
  Topics<std::string> namespace_moved_;
  std::vector<Subscription> subscriptions_;
};

struct ResolvedRecord {
  mesh::StoredNode stored;
  // Only after a pass: its revision, and why the record is not what that revision says, if it is not.
  std::string revision;
  std::optional<std::string> discrepancy;
};

// Whether to have the record's source fetch first.
enum class Freshness { kAsStored, kAfterPass };

// One action's search for its record: ask the index, match, and point-read only what the index listed.
class Resolution {
 public:
  Resolution(Resolver& resolver, resource::Key action, mesh::Path reference, Freshness freshness);

  // Goes as far as it can without blocking. Call it again when the action is woken, until it stops Waiting.
  Attempt<ResolvedRecord> Advance();

 private:
  using Owners = std::map<mesh::Path, resource::Key>;  // By partition.

  Attempt<ResolvedRecord> Judge(const std::vector<mesh::Path>& listed);
  Attempt<ResolvedRecord> Hit(const mesh::Path& path, const resource::Key& source);
  Attempt<ResolvedRecord> Miss(const std::vector<mesh::Path>& listed, const Owners& owners);
  Attempt<ResolvedRecord> Read(const mesh::Path& path, const resource::Key& source);
  void Ask();
  std::optional<Waiting> AwaitPass();
  std::optional<Waiting> AwaitGrace();
  [[nodiscard]] bool SourcesAtWork() const;
  [[nodiscard]] Result<Owners> VisibleOwners() const;
  [[nodiscard]] std::string LikelyCauses(const Owners& owners) const;
  bool RequestPass(const resource::Key& source);
  Waiting Fault(Reason reason, std::string message);
  Waiting Unanswered(std::string_view cause);
  Error Refusal(Reason reason, std::string message) const;
  [[nodiscard]] std::function<void()> Waker() const;

  Resolver& resolver_;
  const resource::Key action_;
  const Question question_;
  const Freshness freshness_;

  std::optional<Lookup> lookup_;
  Instant answer_due_;
  std::optional<Error> fault_;  // Of the last try, until another gets further.

  Instant grace_ends_;
  bool grace_renewed_ = false;
  bool missed_ = false;
  bool last_lookup_ = false;  // It began after the grace, so its miss is final.
  std::atomic<bool> candidate_written_ = false;

  std::map<resource::Key, sync::SourceProgress::Ticket> tickets_;
  std::optional<resource::Key> awaited_source_;
  // The revision; nullopt where no pass will come.
  std::map<resource::Key, std::optional<std::string>> passed_;

  Subscription progress_;
  std::vector<Subscription> candidates_;
};

}  // namespace weft::action
