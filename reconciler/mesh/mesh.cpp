#include "mesh/mesh.h"

#include "mesh/live_write.h"
#include "mesh/records.h"

namespace weft::mesh {

Mesh::Mesh(Store& store, ChangeFeed& changes, const BuiltinTypes& builtin, const Clock& clock,
           const metrics::Registry& metrics)
    : store_(store),
      builtin_(builtin),
      clock_(clock),
      breaker_(clock, metrics.For<metrics::BreakerMetrics>()) {
  on_lost_ = changes.OnLost([this] {
    breaker_.ClearAll();
    rules_.Forget();
    listings_.Clear();
    watches_.PublishGap();
  });
  on_changes_ = changes.OnChanges([this](const ChangeSet& commit) {
    for (const Change& change : commit.changes) breaker_.Clear(change.path);
    rules_.Follow(commit);
    listings_.Clear();
    watches_.Publish(commit);
  });
}

Result<Page> Mesh::Find(const Viewer& viewer, const Query& query) {
  const auto snapshot = store_.Read();
  if (!snapshot) return Fail(snapshot);
  return FindIn(**snapshot, viewer, query);
}

Result<Page> Mesh::FindIn(Snapshot& snapshot, const Viewer& viewer, const Query& query) {
  const auto rules = rules_.For(viewer, snapshot, query.anchor);
  if (!rules) return Fail(rules);
  auto page = RunQueryAs(viewer, **rules, snapshot, query);
  if (!page) return page;
  // The caller may read what was listed at once, before the feed has brought word of its creation.
  for (const StoredNode& stored : page->items) breaker_.Clear(stored.node.path);
  return page;
}

RecentPages::Answer Mesh::List(const Viewer& viewer, const Query& query) {
  const auto snapshot = store_.Read();
  const auto head = snapshot ? (*snapshot)->Head() : Fail(snapshot);
  if (!head) return std::make_shared<Result<Page>>(Fail(head));
  RecentPages::Question question{viewer, FormatQuery(query) + '\n' + query.continue_token, *head};
  if (auto known = listings_.Find(question)) return known;
  RecentPages::Answer found = std::make_shared<Result<Page>>(FindIn(**snapshot, viewer, query));
  if (*found) listings_.Keep(std::move(question), found);
  return found;
}

Subscription Mesh::Ask(const Viewer& viewer, const Query& query, Answer answer) {
  // Whole nodes are not kept: they are large, and their origin can change without an entry in the log.
  if (query.scope == Scope::kExact || query.select.empty()) {
    answer(Find(viewer, query));
  } else {
    answer(*List(viewer, query));
  }
  return nullptr;
}

Result<std::optional<StoredNode>> Mesh::Get(const Viewer& viewer, const Path& path) {
  return PointRead(viewer, path, Breaker::Attempt::kRead);
}

Result<std::optional<StoredNode>> Mesh::PointRead(const Viewer& viewer, const Path& path,
                                                  Breaker::Attempt attempt) {
  bool permitted = false;
  const auto read = [&]() -> Result<std::optional<StoredNode>> {
    const auto snapshot = store_.Read();
    if (!snapshot) return Fail(snapshot);
    const auto rights = rules_.RightsOf(viewer, **snapshot, path);
    if (!rights) return Fail(rights);
    permitted = rights->read;
    return permitted ? GetNode(**snapshot, path) : std::nullopt;
  };
  Result<std::optional<StoredNode>> found;
  breaker_.Guard(path, attempt, [&] {
    found = read();
    if (!found || !permitted) return Breaker::Finding::kUnknown;
    return *found ? Breaker::Finding::kPresent : Breaker::Finding::kMissing;
  });
  return found;
}

Result<Rights> Mesh::CurrentRights(const Viewer& viewer, const Path& path) {
  const auto snapshot = store_.Read();
  if (!snapshot) return Fail(snapshot);
  return rules_.RightsOf(viewer, **snapshot, path);
}

// Each write is first judged from a snapshot, so that a viewer without rights never queues for the lock.
template <class Step>
std::invoke_result_t<Step, LiveWrite&> Mesh::WriteLive(const Viewer& viewer, const Path& path,
                                                       const WriteOptions& options, Step step) {
  const auto rights = CurrentRights(viewer, path);
  if (!rights) return Fail(rights);
  if (!rights->create && !rights->update && !rights->remove) return FailAsForbidden(viewer, path);

  const std::string lock = PartitionLock(path);
  const auto transaction = store_.Begin({&lock, 1}, options.stop);
  if (!transaction) return Fail(transaction);
  LiveWrite write(**transaction, rules_, builtin_, viewer, path, options, clock_.WallNow());
  if (const auto prepared = write.Prepare(); !prepared) return Fail(prepared);
  auto outcome = step(write);
  // The feed would do this too, but the writer must be able to read what it wrote as soon as it is answered.
  if (outcome) {
    breaker_.Clear(path);
    if (path.IsInHome()) breaker_.Clear(path.Partition());
  }
  return outcome;
}

Result<Written> Mesh::Put(const Viewer& viewer, Draft draft, const WriteOptions& options) {
  const Path path = draft.node.path;
  return WriteLive(viewer, path, options, [&](LiveWrite& write) { return write.Put(std::move(draft)); });
}

Result<Written> Mesh::Update(const Viewer& viewer, const Path& path, const Edit& edit,
                             const WriteOptions& options) {
  const auto found = PointRead(viewer, path, Breaker::Attempt::kUpdate);
  if (!found) return Fail(found);
  if (!*found) return FailAsAbsent(path);
  return WriteLive(viewer, path, options, [&](LiveWrite& write) { return write.Update(edit); });
}

Result<> Mesh::Delete(const Viewer& viewer, const Path& path, const WriteOptions& options) {
  const auto listed = Find(viewer, {.anchor = path, .select = {FieldRef()}});
  if (!listed) return Fail(listed);
  if (listed->items.empty()) return FailAsAbsent(path);
  return WriteLive(viewer, path, options, [](LiveWrite& write) { return write.Delete(); });
}

Result<std::unique_ptr<Watch>> Mesh::OpenWatch(Viewer viewer, Query query) {
  auto inbox = watches_.Join(query.anchor.Partition());
  if (!inbox) return Fail(inbox);
  return std::make_unique<Watch>(store_, rules_, watches_, std::move(*inbox), std::move(viewer),
                                 std::move(query));
}

}  // namespace weft::mesh
