#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>
#include <mutex>
#include <random>

#include "base/pause.h"
#include "e2e/postgres/traffic.h"
#include "e2e/support/git_servers.h"
#include "store/sqlite/connection.h"
#include "tests/support/expect.h"

namespace weft::test::faults_test {

unsigned FromEnvironment(const char* name, unsigned otherwise) {
  const char* const given = std::getenv(name);
  return given ? std::stoul(given) : otherwise;
}

// While it lives, operators start with SIGXFSZ ignored, so that a file-size limit fails their writes as a
// full disk would, and does not kill them.
class SurviveFileLimits {
 public:
  SurviveFileLimits() {
    Must(WriteFile(folder_ / "weft", "#!/bin/sh\ntrap '' XFSZ\nexec \"$WEFT_REAL_BINARY\" \"$@\"\n", 0700));
    setenv("WEFT_REAL_BINARY", real_.c_str(), 1);
    setenv("WEFT_BINARY", (folder_ / "weft").c_str(), 1);
  }
  ~SurviveFileLimits() { setenv("WEFT_BINARY", real_.c_str(), 1); }

 private:
  const std::string real_ = WeftBinary();
  const Workspace folder_;
};

// WEFT_FAULTS is the number of faults, and WEFT_SEED chooses their order and their moments.
class FaultRun : public testing::TestWithParam<StoreKind> {
 protected:
  using Fault = void (FaultRun::*)();

  static bool OnPostgres() { return GetParam() == StoreKind::kPostgres; }
  static PostgresServer& database() { return PostgresServer::Shared(); }

  std::shared_ptr<Operator> Current() {
    const std::scoped_lock lock(mutex_);
    return weft_;
  }
  void StartWeft() {
    std::shared_ptr<Operator> started = site_.Start();
    const std::scoped_lock lock(mutex_);
    weft_.swap(started);
  }
  void Dwell() { Pause(std::chrono::milliseconds(random_() % 80), {}); }

  // The webhook makes the pass start now, so that the fault which follows can land inside it.
  void Push() {
    head_ = repo_.Commit(GenerationFiles(++generation_));
    std::ignore = Current()->Api("POST", "/hooks/default/shop", {}, "{}", {{"X-Gitlab-Token", kRootToken}});
    Dwell();
  }

  void Kill() {
    Current()->Stop(SIGKILL);
    StartWeft();
  }
  void LoseTheGitServer() {
    git_.Stop();
    Push();
    git_.Start();
  }
  void FillTheDisk() {
    if (OnPostgres()) {
      database().FillDisk();
      Push();
      CrashTheDatabase();
      return;
    }
    // The limit lets a commit write part of its pages.
    std::error_code none;
    const rlim_t room = std::filesystem::file_size(site_.location() + "-wal", none) + random_() % 50'000;
    LimitFiles(room);
    Push();
    LimitFiles(RLIM_INFINITY);
  }
  void LimitFiles(rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    ASSERT_EQ(prlimit(Current()->pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  }
  void RestartTheDatabase() {
    database().Stop(SIGINT);
    database().Start();
  }
  void CrashTheDatabase() {
    database().Stop(SIGQUIT);
    database().Start();
  }
  void CutConnections() { database().CutConnections(); }

  // Each kind once in a round, so that a short run has them all.
  std::vector<Fault> Round() {
    std::vector<Fault> faults{&FaultRun::Kill, &FaultRun::Kill, &FaultRun::LoseTheGitServer,
                              &FaultRun::FillTheDisk};
    if (OnPostgres()) {
      faults.insert(faults.end(),
                    {&FaultRun::RestartTheDatabase, &FaultRun::CrashTheDatabase, &FaultRun::CutConnections});
    }
    std::ranges::shuffle(faults, random_);
    return faults;
  }

  const SurviveFileLimits survive_;
  std::mt19937 random_{FromEnvironment("WEFT_SEED", 1)};
  const Site site_{GetParam()};
  const GitRepo repo_;
  HttpGitServer git_;
  const std::string url_ = git_.Serve(repo_.path());
  int generation_ = 0;
  std::string head_;
  std::mutex mutex_;
  std::shared_ptr<Operator> weft_;
};
INSTANTIATE_TEST_SUITE_P(, FaultRun, EachStore(), testing::PrintToStringParamName());

TEST_P(FaultRun, EndsAtTheHeadCommitPlusEveryAcknowledgedWrite) {
  head_ = repo_.Commit(GenerationFiles(0));
  site_.AddSource("shop", url_, "1s");
  StartWeft();
  ASSERT_TRUE(GetsName(*Current(), "shop/Items/0", "0"));

  Traffic traffic([this] { return Current(); });
  const unsigned faults = FromEnvironment("WEFT_FAULTS", 14);
  for (unsigned done = 0; done < faults && !HasFailure();) {
    for (const Fault fault : Round()) {
      if (done++ == faults) break;
      Push();
      (this->*fault)();
      ASSERT_TRUE(Current()->Running()) << Current()->Log();
    }
    const int acknowledged = traffic.acknowledged();
    ASSERT_TRUE(Eventually(
        [&] { return traffic.generation_seen() == generation_ && traffic.acknowledged() > acknowledged + 6; },
        std::chrono::minutes(2)))
        << "no recovery after " << done << " faults\n"
        << Current()->Log();
  }
  traffic.Verify(generation_);
  EXPECT_TRUE(Eventually([&] { return site_.Baseline("shop") == head_; }));
  if (!OnPostgres()) {
    EXPECT_EQ(Must(Must(store::SqliteConnection::Open(site_.location()))
                       ->Number("SELECT count(*) FROM pragma_integrity_check WHERE integrity_check <> 'ok'")),
              0);
  }
  fmt::print("{} faults, {} commits; {}\n", faults, generation_, traffic.Summary());
}

}  // namespace weft::test::faults_test
