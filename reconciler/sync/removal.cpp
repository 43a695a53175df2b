#include "sync/removal.h"

#include "mesh/ownership.h"
#include "mesh/records.h"
#include "sync/history.h"
#include "sync/pass.h"

namespace weft::sync {
namespace {

class EmptyTree final : public source::Tree {
 public:
  [[nodiscard]] const source::Revision& revision() const override { return revision_; }
  Result<std::vector<source::File>> List(const FolderFilter&, std::stop_token) override { return {}; }
  Result<std::optional<source::Difference>> Since(const source::Revision&, std::stop_token) override {
    return std::nullopt;
  }
  Result<std::unique_ptr<source::BlobReader>> NewReader() override {
    return Fail(source::kListingFailed, "a deleted source has no files");
  }

 private:
  source::Revision revision_ = "deleted";
};

Result<> LeavePartitions(mesh::Transaction& transaction, const resource::Key& source,
                         const SourceState& state, mesh::ChangeSet& changes) {
  for (const auto& [partition, nodes] : state.owned) {
    const auto owner = mesh::GetOwner(transaction, partition);
    if (!owner) return Fail(owner);
    if (!*owner || (*owner)->source != source) continue;
    if (auto left = mesh::SetOwner(transaction, partition, {{source, true}}); !left) return left;
    changes.notices.push_back({mesh::Notice::Kind::kPartitionLeft, partition.str()});
  }
  return {};
}

Result<> DeleteRecordsOf(mesh::Transaction& transaction, const resource::Key& source) {
  const auto items = ItemShelves(transaction, source).All();
  if (!items) return Fail(items);
  const auto touches = mesh::GetTouches(transaction, source);
  if (!touches) return Fail(touches);
  if (auto done = ReplaceItems(transaction, source, *items, {}); !done) return done;
  if (auto done = mesh::ClearTouches(transaction, source, *touches); !done) return done;
  if (auto done = DeleteHistory(transaction, source); !done) return done;
  if (auto done = mesh::DeleteRecord(transaction, resource::kSyncSource.StatusShelf(), source.str()); !done)
    return done;
  return DeleteState(transaction, source);
}

}  // namespace

Result<bool> Forget(mesh::Store& store, const resource::Key& source,
                    const std::optional<std::string>& manager, std::stop_token stop) {
  // Which partitions to lock is known only from the state, which may move on before the locks are granted.
  for (auto seen = LoadState(store, source);;) {
    if (!seen) return Fail(seen);
    std::vector<std::string> locks{SourceLock(source)};
    for (const auto& [partition, nodes] : seen->owned) locks.push_back(mesh::PartitionLock(partition));
    const auto transaction = store.Begin(locks, stop);
    if (!transaction) return Fail(transaction);
    const auto state = FindState(**transaction, source);
    if (!state) return Fail(state);
    if (!*state || (manager && (*state)->manager != *manager)) return false;
    if ((*state)->serial != seen->serial) {
      seen = **state;
      continue;
    }
    mesh::ChangeSet changes;
    if (const auto left = LeavePartitions(**transaction, source, **state, changes); !left) return Fail(left);
    if (const auto deleted = DeleteRecordsOf(**transaction, source); !deleted) return Fail(deleted);
    if (const auto committed = (*transaction)->Commit(changes); !committed) return Fail(committed);
    return true;
  }
}

Result<Report> PruneEverything(mesh::Store& store, Request request) {
  request.spec.sync_mode = resource::SyncMode::kAdditive;
  request.spec.live_edits = resource::LiveEdits::kPreserve;
  request.spec.max_prune_percent = 100;
  EmptyTree nothing;
  return RunPass(store, nothing, request);
}

}  // namespace weft::sync
