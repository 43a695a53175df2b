#include "action/resolver.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "action/preview.h"
#include "action/provenance.h"
#include "action/record.h"
#include "base/time_text.h"
#include "mesh/ownership.h"

namespace weft::action {
namespace {

using Progress = sync::SourceProgress;

// Only what lies in a partition that the action may see.
std::string ListedLine(const std::vector<mesh::Path>& listed,
                       const std::map<mesh::Path, resource::Key>& owners) {
  std::vector<std::string> paths;
  for (const mesh::Path& path : std::set(listed.begin(), listed.end())) {
    if (owners.contains(path.Partition())) paths.push_back(Shortened(path.str(), 200));
  }
  return "\nlisted: " + (paths.empty() ? "nothing" : Join(Abridged(paths), ", "));
}

}  // namespace

Resolver::Resolver(RecordSources sources, ResolverOptions options, const Clock& clock,
                   metrics::ActionMetrics metrics, resource::Wake wake)
    : sources_(sources),
      options_(std::move(options)),
      clock_(clock),
      metrics_(metrics),
      wake_(std::move(wake)) {
  subscriptions_ = {sources.changes.OnChanges([this](const mesh::ChangeSet& set) {
                      for (const mesh::Change& change : set.changes) {
                        if (change.kind != mesh::Change::Kind::kDeleted) written_.Notify(change.path);
                      }
                    }),
                    sources.changes.OnLost([this] { written_.NotifyAll(); }),
                    sources.progress.OnProgress([this](const resource::Key& source) {
                      source_moved_.Notify(source);
                      namespace_moved_.Notify(source.ns);
                    })};
}

Resolution::Resolution(Resolver& resolver, resource::Key action, mesh::Path reference, Freshness freshness)
    : resolver_(resolver),
      action_(std::move(action)),
      question_(std::move(reference), resolver.options_.homes),
      freshness_(freshness),
      grace_ends_(resolver.clock_.Now() + resolver.options_.grace) {
  for (const mesh::Path& candidate : question_.candidates()) {
    candidates_.push_back(resolver_.written_.Add(candidate, [this, wake = Waker()] {
      candidate_written_ = true;
      wake();
    }));
  }
}

std::function<void()> Resolution::Waker() const {
  return [this] { resolver_.wake_(action_); };
}

Attempt<ResolvedRecord> Resolution::Advance() {
  if (auto waiting = AwaitPass()) return *waiting;
  if (!lookup_) {
    // After a miss, asking again is worth it only when something was written or the grace is over.
    const auto grace = AwaitGrace();
    if (grace && missed_ && !candidate_written_) return *grace;
    last_lookup_ = !grace;
    Ask();
  }
  const auto answer = lookup_->TakeAnswer();
  if (!answer && resolver_.clock_.Now() < answer_due_) {
    if (fault_) return Waiting{Waiting::Kind::kFault, *fault_, answer_due_};
    return Waiting{Waiting::Kind::kWoken, {kAwaitingRecord, "waiting for the index to answer"}, answer_due_};
  }
  lookup_.reset();
  missed_ = false;
  if (!answer) return Unanswered("no complete answer came");
  if (!*answer) return Unanswered(answer->error().message);
  return Judge(**answer);
}

void Resolution::Ask() {
  answer_due_ = resolver_.clock_.Now() + kIndexBudget;
  lookup_.emplace(resolver_.sources_.index, question_, Waker());
}

Attempt<ResolvedRecord> Resolution::Judge(const std::vector<mesh::Path>& listed) {
  const auto owners = VisibleOwners();
  if (!owners) return Unanswered(owners.error().message);
  std::set<std::string> matches;
  for (const mesh::Path& path : listed) {
    if (question_.IsAnsweredBy(path) && owners->contains(path.Partition())) matches.insert(path.str());
  }
  if (matches.empty()) return Miss(listed, *owners);
  if (matches.size() > 1) {
    return Refusal(kAmbiguousRecord, fmt::format("{} names more than one record: {}; give the path",
                                                 Quoted(question_.reference().str()),
                                                 Join({matches.begin(), matches.end()}, " and ")));
  }
  const auto path = mesh::Path::Trusted(*matches.begin());
  return Hit(path, owners->at(path.Partition()));
}

// Of the partitions asked, those that a source of the action's namespace owns.
Result<Resolution::Owners> Resolution::VisibleOwners() const {
  std::vector<mesh::Path> partitions;
  for (const mesh::Query& query : question_.queries()) partitions.push_back(query.anchor.Partition());
  const auto snapshot = resolver_.sources_.store.Read();
  if (!snapshot) return Fail(snapshot);
  const auto all = mesh::GetOwners(**snapshot, partitions);
  if (!all) return Fail(all);
  Owners visible;
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    const auto& owner = (*all)[i];
    if (owner && owner->source.ns == action_.ns) visible.emplace(partitions[i], owner->source);
  }
  return visible;
}

Attempt<ResolvedRecord> Resolution::Hit(const mesh::Path& path, const resource::Key& source) {
  if (freshness_ == Freshness::kAsStored || passed_.contains(source)) return Read(path, source);
  // The pass may remove the record, so the index is asked again after it.
  fault_.reset();
  RequestPass(source);
  awaited_source_ = source;
  progress_ = resolver_.source_moved_.Add(source, Waker());
  return Advance();
}

bool Resolution::RequestPass(const resource::Key& source) {
  if (tickets_.contains(source)) return false;
  tickets_[source] = resolver_.sources_.progress.RequestPass(source);
  return true;
}

std::optional<Waiting> Resolution::AwaitPass() {
  if (!awaited_source_) return std::nullopt;
  const resource::Key source = *awaited_source_;
  const auto standing = resolver_.sources_.progress.StandingOf(source, tickets_.at(source));
  if (const auto* waiting = std::get_if<Progress::Waiting>(&standing)) {
    std::string message = "waiting for a pass of the source " + source.str();
    if (const auto& failure = waiting->last_failure) {
      message += fmt::format("; the last one failed ({}): {}", failure->reason.name(), failure->message);
    }
    return Waiting{Waiting::Kind::kWoken, {kAwaitingSource, message}};
  }
  const auto* synced = std::get_if<Progress::Synced>(&standing);
  passed_[source] = synced ? std::optional(synced->revision) : std::nullopt;
  awaited_source_.reset();
  progress_.reset();
  return std::nullopt;
}

Attempt<ResolvedRecord> Resolution::Read(const mesh::Path& path, const resource::Key& source) {
  const auto unreadable = [&](std::string_view cause) {
    return Fault(kRecordUnreadable,
                 fmt::format("the index lists {}, but reading it failed: {}", path.str(), cause));
  };
  auto stored = resolver_.sources_.reader.Get(mesh::Viewer::System(), path);
  if (!stored) return unreadable(stored.error().message);
  if (!*stored) return unreadable("the store did not deliver it");
  if ((*stored)->node.type != mesh::Path::Trusted(kRecordType)) return unreadable("its type has changed");

  ResolvedRecord resolved{.stored = std::move(**stored)};
  if (const auto pass = passed_.find(source); pass != passed_.end()) {
    mesh::Store& store = resolver_.sources_.store;
    const auto revision = pass->second ? *pass->second : BaselineOf(store, source);
    if (!revision) return unreadable(revision.error().message);
    const auto discrepancy = Discrepancy(store, source, path);
    if (!discrepancy) return unreadable(discrepancy.error().message);
    resolved.revision = *revision;
    resolved.discrepancy = *discrepancy;
  }
  resolver_.metrics_.Resolved("Found");
  return resolved;
}

Attempt<ResolvedRecord> Resolution::Miss(const std::vector<mesh::Path>& listed, const Owners& owners) {
  fault_.reset();
  missed_ = true;
  if (freshness_ == Freshness::kAfterPass) {
    // The record may have been pushed a moment ago.
    for (const auto& [partition, source] : owners) {
      if (RequestPass(source)) last_lookup_ = false;
    }
  }
  if (!last_lookup_) {
    if (auto grace = AwaitGrace()) return *grace;
    return Advance();
  }
  return Refusal(kNoRecord, "no record " + Quoted(question_.reference().str()) + " is listed" +
                                question_.Asked() + ListedLine(listed, owners) + LikelyCauses(owners));
}

// A line for each thing known that would keep a candidate from being listed.
std::string Resolution::LikelyCauses(const Owners& owners) const {
  std::set<std::string> lines;
  for (const mesh::Path& candidate : question_.candidates()) {
    const mesh::Path partition = candidate.Partition();
    if (!owners.contains(partition)) {
      lines.insert(
          fmt::format("\nno source in the namespace {} owns the partition {}", action_.ns, partition.str()));
      continue;
    }
    const auto discrepancy = Discrepancy(resolver_.sources_.store, owners.at(partition), candidate);
    if (discrepancy && *discrepancy) lines.insert("\nnot imported: " + **discrepancy);
  }
  return Join({lines.begin(), lines.end()}, "");
}

// Nullopt once the grace is over.
std::optional<Waiting> Resolution::AwaitGrace() {
  const Instant now = resolver_.clock_.Now();
  const std::string subject = "the index does not list " + Quoted(question_.reference().str()) + " yet";
  // Once the store has had a write there, only the index is behind, and nothing tells when it has caught up.
  const bool written = candidate_written_;
  const auto kind = written ? Waiting::Kind::kPolled : Waiting::Kind::kWoken;
  if (now >= grace_ends_) {
    progress_ = resolver_.namespace_moved_.Add(action_.ns, Waker());
    if (SourcesAtWork()) {
      return Waiting{kind,
                     {kAwaitingSource, subject + ", and a source in its namespace has not finished a pass"}};
    }
    progress_.reset();
    if (!written || std::exchange(grace_renewed_, true)) return std::nullopt;
    grace_ends_ = now + resolver_.options_.grace;
  }
  return Waiting{kind, {kAwaitingRecord, subject}, grace_ends_};
}

bool Resolution::SourcesAtWork() const {
  const Progress& progress = resolver_.sources_.progress;
  return progress.Busy(action_.ns) || std::ranges::any_of(tickets_, [&](const auto& ticket) {
           const auto standing = progress.StandingOf(ticket.first, ticket.second);
           const auto* waiting = std::get_if<Progress::Waiting>(&standing);
           return waiting && !waiting->last_failure;
         });
}

Waiting Resolution::Unanswered(std::string_view cause) {
  return Fault(kIndexUnanswered, fmt::format("the index did not answer for {} within its budget of {}: {}{}",
                                             Quoted(question_.reference().str()),
                                             FormatDuration(kIndexBudget), cause, question_.Asked()));
}

Waiting Resolution::Fault(Reason reason, std::string message) {
  resolver_.metrics_.Resolved(reason.name());
  fault_ = {reason, std::move(message)};
  return {Waiting::Kind::kFault, *fault_};
}

Error Resolution::Refusal(Reason reason, std::string message) const {
  resolver_.metrics_.Resolved(reason.name());
  return {reason, std::move(message)};
}

}  // namespace weft::action
