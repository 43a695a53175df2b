#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "tests/support/process.h"

namespace weft::test {

// A throwaway server on loopback. Its database offers TLS, asks for a password, has a collation that is not
// byte order, and belongs to a role that is no superuser.
class PostgresServer {
 public:
  static constexpr std::string_view kPassword = "loom-and-shuttle";
  static constexpr std::string_view kHowToInstall = "PostgreSQL is not installed: apt-get install postgresql";

  static bool Installed();
  // The one that a program's tests share, started on first use.
  static PostgresServer& Shared();
  static std::string Program(std::string_view name);

  // For tests it is small and does not sync; benchmarks want the defaults.
  enum class Tuning { kForTests, kDefaults };
  explicit PostgresServer(Tuning tuning = Tuning::kForTests);
  ~PostgresServer();

  // The URL of a new, empty schema.
  std::string NewStore();
  // The URL of a new, empty database.
  std::string NewDatabase(const std::string& options = {});
  // Runs SQL at a URL, and gives its rows with | between the columns. Throws on an error.
  static std::string Sql(const std::string& url, const std::string& sql);
  // The superuser's.
  [[nodiscard]] std::string AdminUrl() const;

  // SIGINT is a clean shutdown; after SIGQUIT the next start has to recover.
  void Stop(int signal);
  void Start();
  // Until its next start, the server cannot write to a file.
  void FillDisk();
  [[nodiscard]] int port() const { return port_; }
  // Stops or continues every process of the server, which then accepts connections and says nothing.
  void Freeze(bool frozen);
  // Ends the connections of everyone but the superuser.
  void CutConnections() const;

 private:
  [[nodiscard]] std::vector<pid_t> Children() const;
  [[nodiscard]] std::string Url(const std::string& database) const;

  Tuning tuning_;
  TempDir folder_;
  int port_ = FreePort();
  int made_ = 0;
  std::optional<Process> process_;
};

}  // namespace weft::test
