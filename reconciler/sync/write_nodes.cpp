#include "sync/write_nodes.h"

#include "base/memory.h"
#include "mesh/records.h"
#include "sync/classify.h"

namespace weft::sync {
namespace {

constexpr std::size_t kWriteBatch = 1024;
constexpr std::size_t kBatchesPerReturn = 128;

// Gathers writes into batches for the one upsert.
class Batcher {
 public:
  Batcher(mesh::Writer& writer, const Request& request, std::size_t total)
      : writer_(writer), request_(request), total_(total) {}

  Result<> Add(mesh::Write write) {
    batch_.push_back(std::move(write));
    return batch_.size() < kWriteBatch ? Result<>() : Flush();
  }
  Result<> Add(Entry& entry) {
    return Add({std::move(entry.node),
                entry.stored,
                {{request_.source, std::move(entry.file.name), entry.file.blob}}});
  }

  Result<> Flush() {
    if (batch_.empty()) return {};
    if (auto going = CheckNotStopped(request_.stop); !going) return going;
    if (const auto written = writer_.Upsert(batch_); !written) return Fail(written);
    request_.progress(Phase::kWrite, done_ += batch_.size(), total_);
    batch_.clear();
    // What the store writes takes memory too, as the kernel's cache, and can have that of the nodes written.
    if (++batches_ % kBatchesPerReturn == 0) ReturnFreedMemory();
    return {};
  }

 private:
  mesh::Writer& writer_;
  const Request& request_;
  std::vector<mesh::Write> batch_;
  std::size_t batches_ = 0;
  std::size_t done_ = 0;
  std::size_t total_;
};

bool IsRetypedLater(const Schedule::Root& root) {
  return !root.early && root.entry->verdict == Verdict::kWrite;
}

Result<> WriteRoots(Batcher& batcher, const Schedule& schedule) {
  for (const Schedule::Root& root : schedule.roots()) {
    if (IsRetypedLater(root) && root.entry->stored) continue;
    Entry entry = *root.entry;
    if (IsRetypedLater(root)) entry.node.type = kSpaceType;
    if (auto added = batcher.Add(entry); !added) return added;
  }
  return batcher.Flush();
}

Result<> WriteStages(Batcher& batcher, const Schedule& schedule) {
  auto next = schedule.plan().order.begin();
  for (const std::int64_t size : schedule.plan().stage_sizes) {
    for (const auto end = next + size; next != end; ++next) {
      Entry& entry = *schedule.staged()[*next];
      if (entry.verdict != Verdict::kWrite) continue;
      if (auto added = batcher.Add(entry); !added) return added;
    }
    if (auto flushed = batcher.Flush(); !flushed) return flushed;
  }
  return {};
}

Result<> RetypeRoots(mesh::Transaction& transaction, Batcher& batcher, Decision& decision) {
  for (const Schedule::Root& root : decision.schedule->roots()) {
    if (!IsRetypedLater(root)) continue;
    if (!root.entry->stored) {
      auto space = mesh::GetNode(transaction, root.entry->path());
      if (!space) return Fail(space);
      if (*space) root.entry->stored = &decision.stored.emplace_back(std::move(**space));
    }
    if (auto added = batcher.Add(*root.entry); !added) return added;
  }
  return batcher.Flush();
}

Result<> Prune(mesh::Writer& writer, Batcher& batcher, Pruning& pruning, const Request& request) {
  for (auto& [node, stored] : pruning.narrowed) {
    if (auto added = batcher.Add({std::move(node), stored, stored->origin}); !added) return added;
  }
  if (auto flushed = batcher.Flush(); !flushed) return flushed;
  for (std::span rest(pruning.deletions); !rest.empty();) {
    if (auto going = CheckNotStopped(request.stop); !going) return going;
    const auto batch = rest.first(std::min(kWriteBatch, rest.size()));
    if (auto deleted = writer.Delete(batch); !deleted) return deleted;
    rest = rest.subspan(batch.size());
  }
  return {};
}

}  // namespace

Result<> WriteNodes(mesh::Transaction& transaction, mesh::Writer& writer, Decision& decision,
                    const Request& request, PhaseTimer& timer) {
  const Schedule& schedule = *decision.schedule;
  Batcher batcher(writer, request, schedule.roots().size() + schedule.staged().size());
  if (auto done = WriteRoots(batcher, schedule); !done) return done;
  if (auto done = WriteStages(batcher, schedule); !done) return done;
  if (auto done = RetypeRoots(transaction, batcher, decision); !done) return done;
  timer.Finished(Phase::kWrite);
  auto pruned = Prune(writer, batcher, decision.pruning, request);
  timer.Finished(Phase::kPrune);
  return pruned;
}

}  // namespace weft::sync
