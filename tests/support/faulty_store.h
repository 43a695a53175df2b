#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>

#include "mesh/store.h"

namespace weft::test {

// Wraps a real store, counts the calls made through it, and fails or pauses chosen ones. Thread-safe.
class FaultyStore final : public mesh::Store {
 public:
  // The methods of Store, Snapshot and Transaction.
  enum class Call {
    kRead,
    kBegin,
    kAwaitChanges,
    kLead,
    kGet,
    kScan,
    kClaims,
    kTypesExist,
    kCountInstances,
    kGetRecords,
    kScanRecords,
    kHead,
    kInsert,
    kUpdate,
    kDelete,
    kPutRecords,
    kDeleteRecords,
    kCommit,
  };
  static constexpr int kAlways = std::numeric_limits<int>::max();

  explicit FaultyStore(mesh::Store& real) : real_(real) {}

  // How often it was called, failed calls included.
  [[nodiscard]] int Calls(Call call) const;
  // The paths, nodes or records that those calls were given; for kScan, the nodes that they gave back.
  [[nodiscard]] int Items(Call call) const;
  // Nodes inserted, updated and deleted.
  [[nodiscard]] int NodeWrites() const;
  void ResetCounts();

  // After `skip` more such calls, the next `times` fail with kStoreUnavailable and reach nothing.
  // Failing kAwaitChanges also ends the waits in progress.
  void FailNext(Call call, int times = 1, int skip = 0);
  // Every call fails, until Heal.
  void FailEverything();
  void Heal();

  // Runs `action` once, on the calling thread, just before the next such call: the way to stage a race.
  void BeforeNext(Call call, std::function<void()> action);
  // The same, once the real store has answered and before the caller hears.
  void AfterNext(Call call, std::function<void()> action);

  // Such calls wait, before they reach the store, until Resume.
  void Pause(Call call);
  void Resume(Call call);
  [[nodiscard]] int Waiting(Call call) const;

  Result<std::unique_ptr<mesh::Snapshot>> Read() override;
  Result<std::unique_ptr<mesh::Transaction>> Begin(std::span<const std::string> locks,
                                                   std::stop_token stop) override;
  Result<mesh::LogPage> AwaitChanges(mesh::Position after, std::stop_token stop) override;
  Result<> Lead(std::string_view lease) override;

 private:
  class View;
  struct State {
    int calls = 0;
    int items = 0;
    int skip = 0;
    int failures = 0;
    bool paused = false;
    int waiting = 0;
    std::function<void()> before;
    std::function<void()> after;
  };

  Result<> Enter(Call call, std::size_t items, const std::stop_token& stop);
  void Leave(Call call);
  template <class Real>
  auto Through(Call call, std::size_t items, const Real& real, const std::stop_token& stop = {})
      -> decltype(real());
  State& Of(Call call) const { return states_[static_cast<std::size_t>(call)]; }

  mesh::Store& real_;
  mutable std::mutex mutex_;
  std::condition_variable_any resumed_;
  mutable std::array<State, static_cast<std::size_t>(Call::kCommit) + 1> states_;
  std::stop_source cut_;  // Ends the waits for changes that are in progress.
};

}  // namespace weft::test
