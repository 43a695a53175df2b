#include "tests/support/postgres.h"

#include <fmt/format.h>
#include <postgresql/libpq-fe.h>
#include <pwd.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iterator>

#include "tests/support/certificate.h"
#include "tests/support/expect.h"

namespace weft::test {
namespace {

// Debian keeps the server's programs off PATH.
std::filesystem::path PostgresPrograms() {
  std::filesystem::path newest;
  std::error_code error;
  for (const auto& version : std::filesystem::directory_iterator("/usr/lib/postgresql", error)) {
    if (std::filesystem::exists(version.path() / "bin/initdb"))
      newest = std::max(newest, version.path() / "bin");
  }
  return newest;
}

// The server refuses to run as root.
std::vector<std::string> AsServerUser(std::vector<std::string> arguments) {
  if (geteuid() == 0) {
    arguments.insert(arguments.begin(),
                     {"setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"});
  }
  return arguments;
}

}  // namespace

bool PostgresServer::Installed() { return !PostgresPrograms().empty(); }

std::string PostgresServer::Program(std::string_view name) { return PostgresPrograms() / name; }

PostgresServer& PostgresServer::Shared() {
  static PostgresServer server;
  return server;
}

PostgresServer::PostgresServer(Tuning tuning) : tuning_(tuning), folder_(Must(TempDir::Create())) {
  const auto give_to_server = [](const std::filesystem::path& path) {
    const passwd* const user = geteuid() == 0 ? getpwnam("postgres") : nullptr;
    if (user && chown(path.c_str(), user->pw_uid, user->pw_gid) != 0) throw std::runtime_error("chown");
  };
  give_to_server(folder_.path());
  Sh(AsServerUser({Program("initdb"), "-D", folder_.path(), "-U", "postgres", "-E", "UTF8", "--locale=C",
                   "--locale-provider=icu", "--icu-locale=en-US", "--auth=trust", "--no-sync"}));
  MakeCertificate("/CN=localhost", folder_.path() / "server.crt", folder_.path() / "server.key");
  give_to_server(folder_.path() / "server.key");
  Must(
      WriteFile(folder_.path() / "pg_hba.conf", "host all all 127.0.0.1/32 md5\nlocal all postgres trust\n"));
  Start();
  // MD5 spares each of many connections the rounds of SCRAM.
  Sql(AdminUrl(), fmt::format("SET password_encryption = md5; CREATE ROLE weft LOGIN CREATEDB PASSWORD '{}';"
                              "ALTER DATABASE postgres OWNER TO weft",
                              kPassword));
}

PostgresServer::~PostgresServer() {
  if (!process_) return;
  Freeze(false);
  Stop(SIGQUIT);
}

void PostgresServer::Start() {
  std::vector<std::string> arguments =
      AsServerUser({Program("postgres"), "-D", folder_.path(), "-k", folder_.path(), "-h", "127.0.0.1", "-p",
                    std::to_string(port_), "--ssl=on", "--dynamic_shared_memory_type=mmap"});
  if (tuning_ == Tuning::kForTests) arguments.insert(arguments.end(), {"-F", "--shared_buffers=32MB"});
  process_.emplace(Command{.arguments = std::move(arguments), .directory = folder_.path()});
  const auto ready = [&] { return PQping(AdminUrl().c_str()) == PQPING_OK; };
  if (!Eventually([&] { return !process_->Running() || ready(); }) || !ready()) {
    throw std::runtime_error("PostgreSQL did not start:\n" + process_->Log());
  }
}

void PostgresServer::Stop(int signal) {
  process_->Stop(signal);
  process_.reset();
}

std::vector<pid_t> PostgresServer::Children() const {
  std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", process_->pid()));
  return {std::istream_iterator<pid_t>(children), {}};
}

void PostgresServer::Freeze(bool frozen) {
  const int signal = frozen ? SIGSTOP : SIGCONT;
  process_->Signal(signal);
  for (const pid_t child : Children()) kill(child, signal);
}

void PostgresServer::FillDisk() {
  const auto limit = [](pid_t pid) {
    return AsServerUser({"prlimit", "--fsize=0", fmt::format("--pid={}", pid)});
  };
  Sh(limit(process_->pid()));
  // A child may have ended since it was listed.
  for (const pid_t child : Children()) Must(RunCommand({.arguments = limit(child)}));
}

void PostgresServer::CutConnections() const {
  Sql(AdminUrl(),
      "SET client_min_messages = error; SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE "
      "usename = 'weft'");
}

std::string PostgresServer::AdminUrl() const {
  return fmt::format("postgres://postgres@/postgres?host={}&port={}", folder_.path().string(), port_);
}

std::string PostgresServer::Url(const std::string& database) const {
  return fmt::format("postgres://weft:{}@127.0.0.1:{}/{}?sslmode=disable", kPassword, port_, database);
}

std::string PostgresServer::NewStore() {
  const std::string schema = fmt::format("store{}", ++made_);
  Sql(Url("postgres"), "CREATE SCHEMA " + schema);
  return Url("postgres") + "&options=-csearch_path%3D" + schema;
}

std::string PostgresServer::NewDatabase(const std::string& options) {
  const std::string database = fmt::format("database{}", ++made_);
  Sql(AdminUrl(), fmt::format("CREATE DATABASE {} OWNER weft TEMPLATE template0 {}", database, options));
  return Url(database);
}

std::string PostgresServer::Sql(const std::string& url, const std::string& sql) {
  const std::unique_ptr<PGconn, void (*)(PGconn*)> connection(PQconnectdb(url.c_str()), PQfinish);
  const std::unique_ptr<PGresult, void (*)(PGresult*)> reply(PQexec(connection.get(), sql.c_str()), PQclear);
  if (PQresultStatus(reply.get()) == PGRES_FATAL_ERROR)
    throw std::runtime_error(PQerrorMessage(connection.get()));
  std::vector<std::string> rows;
  for (int row = 0; row < PQntuples(reply.get()); ++row) {
    std::vector<std::string> columns;
    for (int column = 0; column < PQnfields(reply.get()); ++column) {
      columns.emplace_back(PQgetvalue(reply.get(), row, column));
    }
    rows.push_back(Join(columns, "|"));
  }
  return Join(rows, "\n");
}

}  // namespace weft::test
