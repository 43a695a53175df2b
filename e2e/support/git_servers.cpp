#include "e2e/support/git_servers.h"

#include <fmt/format.h>
#include <httplib.h>
#include <netinet/in.h>
#include <poll.h>
#include <pwd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "base/base64.h"
#include "base/text.h"
#include "tests/support/certificate.h"
#include "tests/support/expect.h"

namespace weft::test {
namespace {

constexpr const char* kSshd = "/usr/sbin/sshd";

void MakeSshKey(const std::string& file) { Sh({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", file}); }

void AnswerFromCgi(std::string_view output, httplib::Response& response) {
  const std::size_t head_end = output.find("\r\n\r\n");
  response.status = head_end == std::string_view::npos ? 500 : 200;
  if (head_end == std::string_view::npos) return;
  std::string type = "text/plain";
  for (const std::string_view line : Split(output.substr(0, head_end), '\n')) {
    const std::string value(Trim(line.substr(line.find(':') + 1)));
    if (line.starts_with("Status:")) response.status = std::stoi(value);
    if (line.starts_with("Content-Type:")) type = value;
  }
  response.set_content(std::string(output.substr(head_end + 4)), type);
}

}  // namespace

struct HttpGitServer::State {
  [[nodiscard]] bool Admits(const std::string& authorization) const {
    if (!options.bearer_token.empty()) return authorization == "Bearer " + options.bearer_token;
    if (options.username.empty()) return true;
    return authorization == "Basic " + EncodeBase64(options.username + ":" + options.password);
  }

  void Answer(const httplib::Request& request, httplib::Response& response) {
    const std::string authorization = request.get_header_value("Authorization");
    std::unique_lock lock(mutex);
    ++requests;
    if (!authorization.empty()) authorizations.push_back(authorization);
    if (!options.redirect_to.empty()) return response.set_redirect(options.redirect_to + request.target);
    if (!Admits(authorization)) {
      response.status = 401;
      return response.set_header("WWW-Authenticate", "Basic realm=\"git\"");
    }
    response.status = 404;
    if (!repositories.contains(request.matches[1])) return;
    const std::string path = repositories.at(request.matches[1]).string() + request.matches[2].str();
    lock.unlock();
    AnswerFromCgi(RunBackend(request, path), response);
    lock.lock();
    if (response.body.contains("PACK")) ++packs_sent;
  }

  [[nodiscard]] std::string RunBackend(const httplib::Request& request, const std::string& path) const {
    const std::string protocol = options.old_protocol ? "" : request.get_header_value("Git-Protocol");
    return Must(RunCommand({.arguments = {"git", "http-backend"},
                            .environment = {{"GIT_HTTP_EXPORT_ALL", "1"},
                                            {"GIT_CONFIG_GLOBAL", "/dev/null"},
                                            {"GIT_PROTOCOL", protocol},
                                            {"PATH_TRANSLATED", path},
                                            {"REQUEST_METHOD", request.method},
                                            {"QUERY_STRING", "service=" + request.get_param_value("service")},
                                            {"CONTENT_TYPE", request.get_header_value("Content-Type")}},
                            .input = request.body}))
        .out;
  }

  HttpGitOptions options;
  int port = FreePort();
  Workspace files;
  std::unique_ptr<httplib::Server> server;
  std::jthread listener;

  std::mutex mutex;
  std::map<std::string, std::filesystem::path> repositories;
  int requests = 0;
  int packs_sent = 0;
  std::vector<std::string> authorizations;
};

HttpGitServer::HttpGitServer(HttpGitOptions options) : state_(new State{.options = std::move(options)}) {
  if (state_->options.tls) {
    MakeCertificate("/CN=127.0.0.1", state_->files / "certificate", state_->files / "key");
  }
  Start();
}

HttpGitServer::~HttpGitServer() { Stop(); }

void HttpGitServer::Start() {
  auto& server = state_->server;
  if (server) return;
  server = state_->options.tls ? std::make_unique<httplib::SSLServer>((state_->files / "certificate").c_str(),
                                                                      (state_->files / "key").c_str())
                               : std::make_unique<httplib::Server>();
  const auto answer = [this](const auto& request, auto& response) { state_->Answer(request, response); };
  const std::string route = R"(/([^/]+)\.git(/.*))";
  server->Get(route, answer).Post(route, answer).set_tcp_nodelay(true);
  socket_t listening = -1;
  server->set_socket_options([&listening](socket_t socket) {
    const int on = 1;
    setsockopt(listening = socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  if (!server->bind_to_port("127.0.0.1", state_->port))
    throw std::runtime_error("the git server cannot listen");
  listen(listening, SOMAXCONN);  // The library's own backlog is 5.
  state_->listener = std::jthread([&server] { server->listen_after_bind(); });
  if (!Eventually([&] { return server->is_running(); }))
    throw std::runtime_error("the git server did not start");
}

void HttpGitServer::Stop() {
  if (!state_->server) return;
  state_->server->stop();
  state_->listener.join();
  state_->server.reset();
}

std::string HttpGitServer::Serve(const std::filesystem::path& repository, const std::string& name) {
  const std::lock_guard lock(state_->mutex);
  state_->repositories[name] = repository;
  return fmt::format("{}/{}.git", origin(), name);
}

std::string HttpGitServer::origin() const {
  return fmt::format("{}://127.0.0.1:{}", state_->options.tls ? "https" : "http", state_->port);
}

std::string HttpGitServer::certificate() const { return Must(ReadFile(state_->files / "certificate")); }

int HttpGitServer::requests() const {
  const std::lock_guard lock(state_->mutex);
  return state_->requests;
}

int HttpGitServer::packs_sent() const {
  const std::lock_guard lock(state_->mutex);
  return state_->packs_sent;
}

std::vector<std::string> HttpGitServer::authorizations() const {
  const std::lock_guard lock(state_->mutex);
  return state_->authorizations;
}

bool SshGitServer::IsInstalled() { return access(kSshd, X_OK) == 0; }

std::string SshGitServer::NewIdentity() {
  const Workspace files;
  MakeSshKey(files / "key");
  return Must(ReadFile(files / "key"));
}

SshGitServer::SshGitServer() : port_(FreePort()) {
  MakeSshKey(files_ / "host");
  MakeSshKey(files_ / "client");
  files_.Write({{"config", fmt::format(R"(ListenAddress 127.0.0.1:{}
HostKey {}
AuthorizedKeysFile {}
AuthenticationMethods publickey
KexAlgorithms curve25519-sha256
PidFile none
StrictModes no
DisableForwarding yes
AcceptEnv GIT_PROTOCOL
ForceCommand git-shell -c "$SSH_ORIGINAL_COMMAND"
)",
                                       port_, files_ / "host", files_ / "client.pub")}});
  // Run as root, it needs this empty folder, which Debian makes only when it starts its own service.
  if (geteuid() == 0) std::filesystem::create_directories("/run/sshd");
  Start();
}

void SshGitServer::Start() {
  process_.emplace(Command{.arguments = {kSshd, "-D", "-e", "-f", files_ / "config"}});
  if (!Eventually([&] { return !process_->Running() || process_->Log().contains("Server listening"); }) ||
      !process_->Running()) {
    throw std::runtime_error("sshd did not start:\n" + process_->Log());
  }
}

void SshGitServer::Stop() { process_.reset(); }

std::string SshGitServer::Url(const std::filesystem::path& repository) const {
  return fmt::format("ssh://{}@127.0.0.1:{}{}", getpwuid(geteuid())->pw_name, port_, repository.string());
}

std::string SshGitServer::identity(const std::string& passphrase) const {
  const Workspace copy;
  std::filesystem::copy_file(files_ / "client", copy / "key");
  if (!passphrase.empty())
    Sh({"ssh-keygen", "-q", "-p", "-a", "1", "-P", "", "-N", passphrase, "-f", copy / "key"});
  return Must(ReadFile(copy / "key"));
}

std::string SshGitServer::known_hosts() const {
  return fmt::format("[127.0.0.1]:{} {}", port_, Must(ReadFile(files_ / "host.pub")));
}

std::string SshGitServer::wrong_known_hosts() const {
  return fmt::format("[127.0.0.1]:{} {}", port_, Must(ReadFile(files_ / "client.pub")));
}

SilentServer::SilentServer()
    : port_(FreePort()), listener_(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port_), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener_.get(), SOMAXCONN) != 0) {
    throw std::runtime_error("the silent server cannot listen");
  }
}

std::string SilentServer::Url(const std::string& scheme, const std::string& name) const {
  return fmt::format("{}://127.0.0.1:{}/{}.git", scheme, port_, name);
}

// The kernel completes a connection by itself, so they need accepting only to be counted.
int SilentServer::connections() {
  while (Descriptor client{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    accepted_.push_back(std::move(client));
  }
  return static_cast<int>(accepted_.size());
}

int SilentServer::open_connections() {
  connections();
  return static_cast<int>(std::ranges::count_if(accepted_, [](const Descriptor& client) {
    pollfd hang_up{client.get(), POLLRDHUP, 0};
    return poll(&hang_up, 1, 0) == 0;
  }));
}

}  // namespace weft::test
