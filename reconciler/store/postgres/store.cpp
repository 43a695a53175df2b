#include "store/postgres/store.h"

#include <algorithm>
#include <mutex>

#include "store/change_log.h"
#include "store/postgres/silence_gate.h"
#include "store/postgres/view.h"
#include "store/postgres/wire.h"

namespace weft::store {
namespace {

using Connections = Pool<PostgresConnection>;
using Step = PostgresConnection::Step;

constexpr std::size_t kPostgresReaders = 12;
constexpr std::size_t kPostgresWriters = 8;
constexpr std::size_t kPostgresListeners = 4;
constexpr std::chrono::seconds kReaderPatience(10);
constexpr std::chrono::hours kWriterPatience(24);
// A listener reads the log this often unasked, which is how it learns that the server has gone silent.
constexpr std::chrono::seconds kHeartbeat(3);

// Every statement is written for one index. Statistics are at their worst just after a first import, so the
// planner is left no other choice. The rest make the server notice a client that has gone, even during a
// wait.
constexpr std::string_view kSessionSettings =
    "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off;"
    "SET enable_sort = off; SET jit = off; SET max_parallel_workers_per_gather = 0;"
    "SET client_connection_check_interval = '1s'; SET tcp_user_timeout = '30s';"
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5;";
constexpr std::string_view kWriterSessionSettings =
    "SET idle_in_transaction_session_timeout = '60s'; SET lock_timeout = 0; SET statement_timeout = 0;"
    "SELECT set_config('synchronous_commit', 'on', false) "
    "WHERE current_setting('synchronous_commit') = 'off';"
    // The default, pglz, takes most of the time of writing a large node.
    "SELECT set_config(name, 'lz4', false) FROM pg_settings "
    "WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)";

// Rows, since advisory locks share a table of a few thousand places. The update that never happens locks a
// row that is there already.
constexpr std::string_view kTakeLocks =
    "INSERT INTO weft_locks SELECT unnest($1::text[]) "
    "ON CONFLICT (name) DO UPDATE SET name = excluded.name WHERE false";

// A leader's transactions carry this lock, which excludes nobody, so that its successor can find them.
constexpr std::string_view kMarkAsLeaders =
    "SELECT pg_advisory_xact_lock_shared('weft_locks'::regclass::oid::int, hashtext($1))";
constexpr std::string_view kEndLeadersTransactions =
    "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2 "
    "AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) "
    "AND classid = 'weft_locks'::regclass AND objid = hashtext($1)::oid";

class PostgresStore final : public mesh::Store {
 public:
  PostgresStore(PostgresAddress address, Migrations migrations)
      : address_(std::move(address)), migrations_(migrations) {}

  Result<> Prepare(IfMissing if_missing) {
    const auto connection = writers_.Borrow();
    if (!connection) return Fail(connection);
    return PreparePostgresTables(**connection, if_missing, migrations_);
  }

  Result<std::unique_ptr<mesh::Snapshot>> Read() override {
    return StartView(readers_, {}, {}, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", {});
  }

  Result<std::unique_ptr<mesh::Transaction>> Begin(std::span<const std::string> locks,
                                                   std::stop_token stop) override {
    std::vector<std::string> names(locks.begin(), locks.end());
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    const std::string array = TextArray(std::vector<Value>(names.begin(), names.end()));
    // Waiting here first keeps the writers of one busy partition from using up the connections.
    auto turn = queue_.Acquire(std::move(names), stop);
    if (!turn) return Fail(turn);

    const std::string lease = Lease();
    const Value lease_value = lease;
    const Value names_value = Bytes{array};
    std::vector<Step> steps;
    if (!lease.empty()) steps.push_back({kMarkAsLeaders, {&lease_value, 1}});
    if (!locks.empty()) steps.push_back({kTakeLocks, {&names_value, 1}});
    return StartView(writers_, std::move(*turn), stop, "BEGIN ISOLATION LEVEL READ COMMITTED",
                     std::move(steps));
  }

  Result<mesh::LogPage> AwaitChanges(mesh::Position after, std::stop_token stop) override {
    Result<std::optional<mesh::LogPage>> page;
    const auto read_log = [&](PostgresConnection& connection) {
      page = ReadLog(connection, after);
      return page ? Result<>() : Fail(page);
    };
    const auto connection = StartOn(listeners_, stop, [&](PostgresConnection& listener) {
      const auto drained = listener.link().AwaitNotification({});
      return drained ? read_log(listener) : drained;
    });
    if (!connection) return Fail(connection);
    while (!*page) {
      if (const auto woken = (*connection)->link().AwaitNotification(kHeartbeat); !woken) return Fail(woken);
      if (const auto read = read_log(**connection); !read) return Fail(read);
    }
    return std::move(**page);
  }

  Result<> Lead(std::string_view lease) override {
    // On a reader's connection, since every writer's may be waiting for the predecessor.
    const auto ended = StartOn(readers_, {}, [&](PostgresConnection& connection) {
      return connection.Run(kEndLeadersTransactions, {lease});
    });
    if (!ended) return Fail(ended);
    const std::scoped_lock lock(mutex_);
    lease_ = lease;
    return {};
  }

 private:
  // Borrows a connection and runs `first` on it. An idle connection may have been cut long ago, and then so
  // have its fellows, so the first failure is answered with a new one.
  Result<Connections::Loan> StartOn(Connections& pool, const std::stop_token& stop,
                                    const std::function<Result<>(PostgresConnection&)>& first) {
    for (bool retried = false;; retried = true) {
      if (const auto open = gate_.Check(); !open) return Fail(open);
      auto connection = pool.Borrow(stop);
      if (!connection) return connection;
      (*connection)->link().StopOn(stop);
      const auto started = first(**connection);
      if (started) return connection;
      if (started.error().reason == kCancelled) return Fail(started);
      pool.CloseIdle();
      const bool silent = (*connection)->link().timed_out();
      if (silent) gate_.Close(started.error());
      if (retried || silent) return Fail(started);
    }
  }

  // Reading the version fixes a snapshot's view, and shows whether a newer Weft has migrated the tables.
  Result<std::unique_ptr<PostgresView>> StartView(Connections& pool, LockQueue::Turn turn,
                                                  const std::stop_token& stop, std::string_view begin,
                                                  std::vector<Step> steps) {
    std::int64_t version = 0;
    const OnRow read_version = [&](std::size_t, const Row& row) { version = row.Integer(0); };
    steps.insert(steps.begin(), {{begin}, {kSelectVersion, {}, read_version}});
    auto connection =
        StartOn(pool, stop, [&](PostgresConnection& started) { return started.RunSteps(steps); });
    if (!connection) return Fail(connection);
    auto view = std::make_unique<PostgresView>(std::move(*connection), std::move(turn));
    if (const auto known = CheckVersion(version, migrations_); !known) return Fail(known);
    return view;
  }

  std::string Lease() {
    const std::scoped_lock lock(mutex_);
    return lease_;
  }

  std::function<Result<Connections::Owned>()> Connector(std::string_view settings) {
    return [this, settings] {
      const Instant start = std::chrono::steady_clock::now();
      auto connection = PostgresConnection::Open(address_, std::string(kSessionSettings).append(settings));
      if (!connection && SilenceGate::WasSlow(start)) gate_.Close(connection.error());
      return connection;
    };
  }

  const PostgresAddress address_;
  SilenceGate gate_{address_};
  const Migrations migrations_;
  Connections readers_{kPostgresReaders, kReaderPatience, Connector("")};
  Connections writers_{kPostgresWriters, kWriterPatience, Connector(kWriterSessionSettings)};
  Connections listeners_{kPostgresListeners, kReaderPatience, Connector("LISTEN weft_log")};
  LockQueue queue_;
  std::mutex mutex_;
  std::string lease_;  // Empty until this process leads.
};

}  // namespace

Result<std::unique_ptr<mesh::Store>> OpenPostgres(std::string_view url, IfMissing if_missing,
                                                  Migrations migrations) {
  auto address = PostgresAddress::Parse(url);
  if (!address) return Fail(address);
  auto store = std::make_unique<PostgresStore>(std::move(*address), migrations);
  if (const auto prepared = store->Prepare(if_missing); !prepared)
    return Fail(prepared, "cannot open the store");
  return store;
}

}  // namespace weft::store
