#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "tests/support/process.h"
#include "tests/support/workspace.h"

// Real git servers, all on loopback.
namespace weft::test {

struct HttpGitOptions {
  bool tls = false;
  // With none of these three, the server is public.
  std::string username;
  std::string password;
  std::string bearer_token;
  // Speaks only git's first protocol, which gives no commit by its hash.
  bool old_protocol = false;
  // Answers every request with a redirect to the same path at this "scheme://host:port".
  std::string redirect_to;
};

// `git http-backend` behind HTTP or HTTPS. Thread-safe.
class HttpGitServer {
 public:
  explicit HttpGitServer(HttpGitOptions options = {});
  ~HttpGitServer();

  // Publishes a repository, bare or not, and gives its URL. Later commits show at once.
  std::string Serve(const std::filesystem::path& repository, const std::string& name = "nodes");
  [[nodiscard]] std::string origin() const;
  // The PEM certificate that a client has to trust.
  [[nodiscard]] std::string certificate() const;

  // The server goes away, and comes back on the same port.
  void Stop();
  void Start();

  [[nodiscard]] int requests() const;
  [[nodiscard]] int packs_sent() const;
  // The Authorization header of each request that had one.
  [[nodiscard]] std::vector<std::string> authorizations() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// OpenSSH's server, which lets one key run git's commands and nothing else.
class SshGitServer {
 public:
  static bool IsInstalled();
  // A private key that no server knows.
  static std::string NewIdentity();

  SshGitServer();

  [[nodiscard]] std::string Url(const std::filesystem::path& repository) const;
  [[nodiscard]] std::string identity(const std::string& passphrase = {}) const;
  [[nodiscard]] std::string known_hosts() const;
  // Names this server with another key.
  [[nodiscard]] std::string wrong_known_hosts() const;

  void Stop();
  void Start();

 private:
  Workspace files_;
  int port_;
  std::optional<Process> process_;
};

// Accepts connections and never says a word.
class SilentServer {
 public:
  SilentServer();

  [[nodiscard]] std::string Url(const std::string& scheme = "http", const std::string& name = "nodes") const;
  // All that were ever made, and those whose client is still there.
  int connections();
  int open_connections();

 private:
  int port_;
  Descriptor listener_;
  std::vector<Descriptor> accepted_;
};

}  // namespace weft::test
