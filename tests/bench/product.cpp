#include "tests/bench/product.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <tuple>

#include "store/open.h"
#include "tests/support/expect.h"
#include "tests/support/postgres.h"

namespace weft::bench {

FreshStore::FreshStore(const Settings& settings, StoreKind kind)
    : folder_(settings), location_(folder_ / "mesh.db") {
  if (kind != StoreKind::kPostgres) return;
  using test::PostgresServer;
  if (!PostgresServer::Installed()) throw Skipped{std::string(PostgresServer::kHowToInstall)};
  static PostgresServer server(PostgresServer::Tuning::kDefaults);
  location_ = server.NewStore();
  test::Must(store::Open(location_, store::IfMissing::kCreate));
  // Or this run would pay for the writes of the last.
  PostgresServer::Sql(server.AdminUrl(), "CHECKPOINT");
}

FreshStore::~FreshStore() {
  if (!store::IsPostgres(location_)) return;
  std::ignore = RunCommand(
      {.arguments = {"psql", "-Xq", location_, "-c", "TRUNCATE weft_nodes, weft_records, weft_log"}});
}

Command FreshStore::Weft(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), test::WeftBinary());
  return {.arguments = std::move(arguments), .environment = {{"WEFT_STORE", location()}}};
}

void FreshStore::Run(std::vector<std::string> arguments) const {
  const Exit exit = test::Must(RunCommand(Weft(std::move(arguments))));
  Require(exit.code == 0, "weft to succeed: " + Shortened(exit.err + exit.out, 2000));
}

bool FreshStore::Has(const std::string& path) const {
  return test::Must(RunCommand(Weft({"get", path}))).code == 0;
}

Side GitRead(const std::string& repository, const std::string& tree) {
  return {"git's read",
          Running(Shell(R"(cd "$1"; git ls-tree -r --object-only "$2" | git cat-file --batch --buffer)",
                        {repository, tree}))};
}

Trial FirstImport(const Settings& settings, StoreKind kind, std::vector<std::string> arguments,
                  std::string last) {
  arguments.insert(arguments.begin(), "sync");
  return [=](const Meter& meter) {
    const FreshStore store(settings, kind);
    const Sample sample = meter(store.Weft(arguments));
    Require(store.Has(last), last + " to be imported");
    return sample;
  };
}

Trial FirstImport(const Settings& settings, StoreKind kind, const Shape& shape) {
  return FirstImport(settings, kind, {Repository(settings, shape)}, shape.PathOf(shape.nodes - 1));
}

std::string SourceManifest(const std::string& name, const std::string& spec) {
  return fmt::format(
      "---\napiVersion: weft.dev/v1alpha1\nkind: SyncSource\nmetadata: {{name: {}}}\nspec: {{{}}}\n", name,
      spec);
}

Serving::Serving(const Settings& settings, StoreKind kind, const std::string& url,
                 const std::string& interval)
    : store_(settings, kind) {
  files_.Write(
      {{"tokens.csv", "admin,admin,1,weft:admins\nreader,reader,2\n"},
       {"manifests/bench.yaml",
        "apiVersion: v1\nkind: Secret\nmetadata: {name: hook}\nstringData: {token: hook}\n" +
            SourceManifest("bench", fmt::format("url: '{}', interval: {}, webhookSecretRef: {{name: hook}}",
                                                url, interval))}});
  weft_ = std::make_unique<test::Operator>(
      std::vector<std::string>{"-f", files_ / "manifests", "--token-file", files_ / "tokens.csv"},
      store_.Weft({}).environment);
  AwaitPasses(1);
  Require(store_.Has("Bench"), "the source to be imported: " + weft_->Log());
}

void Serving::AwaitPasses(double count) const {
  Await(
      "a pass",
      [&] {
        return weft_->Metric("weft_import_passes_total") >= count &&
               weft_->Metric("workqueue_unfinished_work_seconds").value() == 0;
      },
      std::chrono::milliseconds(20));
}

void Serving::CallWebhook() const {
  const auto answer = weft_->Api("POST", "/hooks/default/bench", {}, "{}", {{"X-Gitlab-Token", "hook"}});
  Require(answer.status / 100 == 2, "the webhook to be accepted: " + answer.body);
}

Sample Serving::TimePass() const {
  const auto spent = [&] { return weft_->Metric("controller_runtime_reconcile_time_seconds_sum").value(); };
  const double passes = weft_->Metric("weft_import_passes_total").value();
  const double before = spent();
  CallWebhook();
  AwaitPasses(passes + 1);
  return {spent() - before, MemoryMib(weft_->pid(), "VmHWM")};
}

Watcher::Watcher(const test::Operator& weft, const std::string& query)
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(weft.api_port()), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const timeval patience{.tv_sec = 60};
  setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  Require(connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
          "to reach the API");
  const std::string request = fmt::format(
      "GET /api/v1/watch?q={} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer reader\r\n\r\n", query);
  test::Must(WriteAll(socket_, request, "the watch"));
  ReadUntil("event: synced");
}

void Watcher::ReadUntil(std::string_view text) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  std::array<char, 65536> chunk;
  while (!unread_.contains(text)) {
    const auto count = recv(socket_.get(), chunk.data(), chunk.size(), 0);
    if (count <= 0 || std::chrono::steady_clock::now() > deadline) {
      Require(false, fmt::format("a watch to send {}, after {}", text, Quoted(unread_)));
    }
    unread_.append(chunk.data(), count);
  }
  unread_.erase(0, unread_.find(text) + text.size());
}

}  // namespace weft::bench
