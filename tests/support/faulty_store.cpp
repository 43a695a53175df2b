#include "tests/support/faulty_store.h"

#include <utility>

namespace weft::test {
namespace {

std::unexpected<Error> InjectedFault() { return Fail(mesh::kStoreUnavailable, "injected fault"); }

}  // namespace

Result<> FaultyStore::Enter(Call call, std::size_t items, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  State& state = Of(call);
  ++state.calls;
  state.items += static_cast<int>(items);
  ++state.waiting;
  const bool resumed = resumed_.wait(lock, stop, [&] { return !state.paused; });
  --state.waiting;
  if (!resumed) return Fail(kCancelled, "stopped while paused");
  if (const auto before = std::exchange(state.before, {})) {
    lock.unlock();
    before();
    lock.lock();
  }
  if (state.skip > 0) {
    --state.skip;
  } else if (state.failures > 0) {
    --state.failures;
    return InjectedFault();
  }
  return {};
}

void FaultyStore::Leave(Call call) {
  std::unique_lock lock(mutex_);
  const auto after = std::exchange(Of(call).after, {});
  lock.unlock();
  if (after) after();
}

template <class Real>
auto FaultyStore::Through(Call call, std::size_t items, const Real& real, const std::stop_token& stop)
    -> decltype(real()) {
  if (const auto entered = Enter(call, items, stop); !entered) return Fail(entered);
  auto result = real();
  Leave(call);
  return result;
}

// Serves as a snapshot too, whose holder cannot reach the methods that write.
class FaultyStore::View final : public mesh::Transaction {
 public:
  View(FaultyStore& store, std::unique_ptr<mesh::Snapshot> real) : store_(store), real_(std::move(real)) {}

  Result<std::vector<std::optional<mesh::StoredNode>>> Get(std::span<const mesh::Path> paths) override {
    return store_.Through(Call::kGet, paths.size(), [&] { return real_->Get(paths); });
  }
  Result<std::vector<mesh::StoredNode>> Scan(const mesh::Range& range) override {
    auto nodes = store_.Through(Call::kScan, 0, [&] { return real_->Scan(range); });
    const std::scoped_lock lock(store_.mutex_);
    if (nodes) store_.Of(Call::kScan).items += static_cast<int>(nodes->size());
    return nodes;
  }
  Result<std::vector<mesh::StoredNode>> Claims() override {
    return store_.Through(Call::kClaims, 0, [&] { return real_->Claims(); });
  }
  Result<std::vector<bool>> TypesExist(std::span<const mesh::Path> types) override {
    return store_.Through(Call::kTypesExist, types.size(), [&] { return real_->TypesExist(types); });
  }
  Result<std::vector<std::int64_t>> CountInstances(std::span<const mesh::Path> types,
                                                   std::int64_t at_most) override {
    return store_.Through(Call::kCountInstances, types.size(),
                          [&] { return real_->CountInstances(types, at_most); });
  }
  Result<std::vector<std::optional<std::string>>> GetRecords(std::string_view shelf,
                                                             std::span<const std::string> keys) override {
    return store_.Through(Call::kGetRecords, keys.size(), [&] { return real_->GetRecords(shelf, keys); });
  }
  Result<std::vector<mesh::Record>> ScanRecords(std::string_view shelf, std::size_t limit) override {
    return store_.Through(Call::kScanRecords, 0, [&] { return real_->ScanRecords(shelf, limit); });
  }
  Result<mesh::Position> Head() override {
    return store_.Through(Call::kHead, 0, [&] { return real_->Head(); });
  }

  Result<> Insert(std::span<const mesh::StoredNode> nodes) override {
    return store_.Through(Call::kInsert, nodes.size(), [&] { return Writable().Insert(nodes); });
  }
  Result<> Update(std::span<const mesh::StoredNode> nodes) override {
    return store_.Through(Call::kUpdate, nodes.size(), [&] { return Writable().Update(nodes); });
  }
  Result<> Delete(std::span<const mesh::Path> paths) override {
    return store_.Through(Call::kDelete, paths.size(), [&] { return Writable().Delete(paths); });
  }
  Result<> PutRecords(std::string_view shelf, std::span<const mesh::Record> records) override {
    return store_.Through(Call::kPutRecords, records.size(),
                          [&] { return Writable().PutRecords(shelf, records); });
  }
  Result<> DeleteRecords(std::string_view shelf, std::span<const std::string> keys) override {
    return store_.Through(Call::kDeleteRecords, keys.size(),
                          [&] { return Writable().DeleteRecords(shelf, keys); });
  }
  Result<> Commit(const mesh::ChangeSet& changes) override {
    return store_.Through(Call::kCommit, changes.changes.size(), [&] { return Writable().Commit(changes); });
  }

 private:
  mesh::Transaction& Writable() { return dynamic_cast<mesh::Transaction&>(*real_); }

  FaultyStore& store_;
  std::unique_ptr<mesh::Snapshot> real_;
};

int FaultyStore::Calls(Call call) const {
  const std::scoped_lock lock(mutex_);
  return Of(call).calls;
}

int FaultyStore::Items(Call call) const {
  const std::scoped_lock lock(mutex_);
  return Of(call).items;
}

int FaultyStore::NodeWrites() const {
  return Items(Call::kInsert) + Items(Call::kUpdate) + Items(Call::kDelete);
}

void FaultyStore::ResetCounts() {
  const std::scoped_lock lock(mutex_);
  for (State& state : states_) state.calls = state.items = 0;
}

void FaultyStore::FailNext(Call call, int times, int skip) {
  const std::scoped_lock lock(mutex_);
  Of(call).failures = times;
  Of(call).skip = skip;
  if (call == Call::kAwaitChanges) std::exchange(cut_, {}).request_stop();
}

void FaultyStore::FailEverything() {
  for (std::size_t call = 0; call < states_.size(); ++call) FailNext(static_cast<Call>(call), kAlways);
}

void FaultyStore::Heal() {
  const std::scoped_lock lock(mutex_);
  for (State& state : states_) state.failures = state.skip = 0;
}

void FaultyStore::BeforeNext(Call call, std::function<void()> action) {
  const std::scoped_lock lock(mutex_);
  Of(call).before = std::move(action);
}

void FaultyStore::AfterNext(Call call, std::function<void()> action) {
  const std::scoped_lock lock(mutex_);
  Of(call).after = std::move(action);
}

void FaultyStore::Pause(Call call) {
  const std::scoped_lock lock(mutex_);
  Of(call).paused = true;
}

void FaultyStore::Resume(Call call) {
  const std::scoped_lock lock(mutex_);
  Of(call).paused = false;
  resumed_.notify_all();
}

int FaultyStore::Waiting(Call call) const {
  const std::scoped_lock lock(mutex_);
  return Of(call).waiting;
}

Result<std::unique_ptr<mesh::Snapshot>> FaultyStore::Read() {
  auto real = Through(Call::kRead, 0, [&] { return real_.Read(); });
  if (!real) return Fail(real);
  return std::make_unique<View>(*this, std::move(*real));
}

Result<std::unique_ptr<mesh::Transaction>> FaultyStore::Begin(std::span<const std::string> locks,
                                                              std::stop_token stop) {
  auto real = Through(Call::kBegin, locks.size(), [&] { return real_.Begin(locks, stop); }, stop);
  if (!real) return Fail(real);
  return std::make_unique<View>(*this, std::move(*real));
}

Result<mesh::LogPage> FaultyStore::AwaitChanges(mesh::Position after, std::stop_token stop) {
  std::stop_source either;
  const auto end = [&] { either.request_stop(); };
  std::unique_lock lock(mutex_);
  const std::stop_callback on_cut(cut_.get_token(), end);
  lock.unlock();
  const std::stop_callback on_stop(stop, end);
  auto page =
      Through(Call::kAwaitChanges, 0, [&] { return real_.AwaitChanges(after, either.get_token()); }, stop);
  if (either.stop_requested() && !stop.stop_requested()) return InjectedFault();
  return page;
}

Result<> FaultyStore::Lead(std::string_view lease) {
  return Through(Call::kLead, 0, [&] { return real_.Lead(lease); });
}

}  // namespace weft::test
