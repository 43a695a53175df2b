#include "store/sqlite/store.h"

#include <condition_variable>
#include <mutex>

#include "store/change_log.h"
#include "store/pool.h"
#include "store/sqlite/view.h"

namespace weft::store {
namespace {

// How soon another process's commit is noticed. Our own wake the waiters at once.
constexpr std::chrono::milliseconds kLogPoll(200);
constexpr std::uintmax_t kCheckpointBytes = std::uintmax_t{8} << 20;
constexpr std::chrono::milliseconds kCheckpointPatience(250);
constexpr std::size_t kSqliteReaders = 128;

constexpr std::string_view kReaderSettings = "PRAGMA query_only = ON; PRAGMA cache_size = -1024";
// The page size is for a new file. It comes first, because the cache's size is turned into pages when it is
// set.
constexpr std::string_view kWriterSettings =
    "PRAGMA page_size = 16384; PRAGMA wal_autocheckpoint = 0; PRAGMA cache_size = -16384;"
    "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = FAST; PRAGMA synchronous = FULL";

Result<std::unique_ptr<SqliteConnection>> ConnectToFile(const std::filesystem::path& file,
                                                        std::string_view settings) {
  auto connection = SqliteConnection::Open(file);
  if (!connection) return connection;
  if (const auto set = (*connection)->RunScript(settings); !set) return Fail(set);
  return connection;
}

class SqliteStore final : public mesh::Store {
 public:
  // With a `scratch` folder, which holds the file, nothing needs to survive a crash.
  SqliteStore(std::filesystem::path file, Migrations migrations, std::optional<TempDir> scratch)
      : scratch_(std::move(scratch)), file_(std::move(file)), migrations_(migrations) {}

  Result<> Prepare(IfMissing if_missing) {
    auto writer =
        ConnectToFile(file_, std::string(kWriterSettings) + (scratch_ ? "; PRAGMA synchronous = OFF" : ""));
    if (!writer) return Fail(writer);
    writer_ = std::move(*writer);
    return PrepareSqliteFile(*writer_, lock_, if_missing, migrations_);
  }

  Result<std::unique_ptr<mesh::Snapshot>> Read() override {
    auto loan = readers_.Borrow();
    if (!loan) return Fail(loan);
    auto host = std::make_unique<Reading>(std::move(*loan));
    if (const auto begun = host->connection().Run("BEGIN"); !begun) return Fail(begun);
    // The first read is what fixes the view.
    if (const auto known = CheckSchema(host->connection()); !known) return Fail(known);
    return std::make_unique<SqliteView>(std::move(host));
  }

  Result<std::unique_ptr<mesh::Transaction>> Begin(std::span<const std::string>,
                                                   std::stop_token stop) override {
    auto held = lock_.Acquire(stop);
    if (!held) return Fail(held);
    if (writer_->FileHasMoved()) {
      return Fail(mesh::kStoreUnavailable,
                  file_.string() + " was deleted or replaced while in use: restart Weft");
    }
    auto host = std::make_unique<Writing>(*this, std::move(*held));
    if (const auto begun = writer_->Run("BEGIN IMMEDIATE"); !begun) return Fail(begun);
    if (const auto known = CheckSchema(*writer_); !known) return Fail(known);
    return std::make_unique<SqliteView>(std::move(host));
  }

  Result<mesh::LogPage> AwaitChanges(mesh::Position after, std::stop_token stop) override {
    while (!stop.stop_requested()) {
      std::unique_lock lock(mutex_);
      const std::uint64_t seen = commits_;
      lock.unlock();
      auto page = PollLog(after, stop);
      if (!page) return Fail(page);
      if (*page) return std::move(**page);
      lock.lock();
      committed_.wait_for(lock, stop, kLogPoll, [&] { return commits_ != seen; });
    }
    return Fail(kCancelled, "stopped while waiting for changes");
  }

  // Replicas do not share a file, and a process that ends drops its lock.
  Result<> Lead(std::string_view) override { return {}; }

 private:
  class Reading final : public SqliteView::Host {
   public:
    explicit Reading(Pool<SqliteConnection>::Loan loan) : loan_(std::move(loan)) {}
    ~Reading() override { loan_->Reset(); }
    SqliteConnection& connection() override { return *loan_; }

   private:
    Pool<SqliteConnection>::Loan loan_;
  };

  class Writing final : public SqliteView::Host {
   public:
    Writing(SqliteStore& store, WriterLock::Held held) : store_(store), held_(std::move(held)) {}
    ~Writing() override {
      connection().Reset();
      store_.KeepWalSmall();
      connection().ShrinkCache();
    }
    SqliteConnection& connection() override { return *store_.writer_; }
    void Committed() override {
      const std::scoped_lock lock(store_.mutex_);
      ++store_.commits_;
      store_.committed_.notify_all();
    }

   private:
    SqliteStore& store_;
    WriterLock::Held held_;
  };

  Result<std::optional<mesh::LogPage>> PollLog(mesh::Position after, const std::stop_token& stop) {
    const auto reader = readers_.Borrow(stop);
    if (!reader) return Fail(reader);
    return ReadLog(**reader, after);
  }

  // A newer Weft may have migrated the file since it was opened.
  Result<> CheckSchema(SqliteConnection& connection) const {
    const auto version = connection.Number(kSelectVersion);
    if (!version) return Fail(version);
    return CheckVersion(*version, migrations_);
  }

  [[nodiscard]] std::uintmax_t WalBytes() const {
    std::error_code error;
    const auto bytes = std::filesystem::file_size(file_.native() + "-wal", error);
    return error ? 0 : bytes;
  }

  // A long read keeps the log from being emptied. Writers then wait for it once in a while, not every time.
  void KeepWalSmall() {
    const auto bytes = WalBytes();
    if (bytes < wal_left_) wal_left_ = 0;
    if (bytes < kCheckpointBytes) return;
    const bool patient = bytes >= wal_left_ + kCheckpointBytes;
    writer_->Checkpoint(patient ? kCheckpointPatience : std::chrono::milliseconds(0));
    if (patient) wal_left_ = WalBytes();
  }

  const std::optional<TempDir> scratch_;
  const std::filesystem::path file_;
  const Migrations migrations_;
  WriterLock lock_{file_.native() + "-lock"};
  std::unique_ptr<SqliteConnection> writer_;  // Under lock_.
  std::uintmax_t wal_left_ = 0;               // Under lock_: what was left after last waiting for readers.
  Pool<SqliteConnection> readers_{kSqliteReaders, std::chrono::seconds(30),
                                  [this] { return ConnectToFile(file_, kReaderSettings); }};
  std::mutex mutex_;
  std::condition_variable_any committed_;
  std::uint64_t commits_ = 0;
};

Result<std::unique_ptr<mesh::Store>> OpenSqliteFile(const std::filesystem::path& file, IfMissing if_missing,
                                                    Migrations migrations, std::optional<TempDir> scratch) {
  const std::string context = "cannot open the store " + Printable(file.native());
  const auto located = LocateSqliteFile(file, if_missing);
  if (!located) return Fail(located, context);
  auto store = std::make_unique<SqliteStore>(*located, migrations, std::move(scratch));
  if (const auto prepared = store->Prepare(if_missing); !prepared) return Fail(prepared, context);
  return store;
}

}  // namespace

Result<std::unique_ptr<mesh::Store>> OpenSqlite(const std::filesystem::path& file, IfMissing if_missing,
                                                Migrations migrations) {
  return OpenSqliteFile(file, if_missing, migrations, std::nullopt);
}

// A file, because a database in memory cannot be read while it is being written.
Result<std::unique_ptr<mesh::Store>> OpenScratchSqlite() {
  auto folder = TempDir::Create();
  if (!folder) return Fail(folder);
  const auto file = folder->path() / "mesh.db";
  return OpenSqliteFile(file, IfMissing::kCreate, SqliteMigrations(), std::move(*folder));
}

}  // namespace weft::store
