#include "source/git_client.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/base64.h"
#include "base/encoding.h"
#include "base/text.h"
#include "source/git_errors.h"

namespace weft::source {
namespace {

// `echo` and editors add line breaks and blank lines that are no part of a value. A space may be.
std::optional<std::string> LineInSecret(const resource::Secret& secret, std::string_view key) {
  const auto found = secret.find(key);
  if (found == secret.end()) return std::nullopt;
  std::string_view value = WithoutBom(found->second);
  value = value.substr(0, value.find_first_of("\r\n", value.find_last_not_of(" \t\r\n") + 1));
  return value.empty() ? std::nullopt : std::optional<std::string>(value);
}

// ssh rejects a key that has carriage returns or lacks its last line break.
std::optional<std::string> FileInSecret(const resource::Secret& secret, std::string_view key) {
  auto text = LineInSecret(secret, key);
  if (!text) return std::nullopt;
  std::erase(*text, '\r');
  return std::string(Trim(*text)) + '\n';
}

bool StartsWithAnyOf(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// Git's other variables name the repository of whoever started us, or turn on traces that show credentials.
bool GitMayInherit(std::string_view name, GitClient::Ambient ambient) {
  if (StartsWithAnyOf(name, {"GIT_EXEC_PATH", "GIT_SSL_CA"})) return true;
  if (ambient == GitClient::Ambient::kWithheld) {
    return name == "PATH" || name == "TMPDIR" || name.starts_with("SSL_CERT_") ||
           FoldCase(name).ends_with("_proxy");
  }
  return !name.starts_with("GIT_") ||
         StartsWithAnyOf(name, {"GIT_ASKPASS", "GIT_CONFIG_", "GIT_HTTP_", "GIT_PROXY_", "GIT_SSL_"});
}

// The arguments of the user's own ssh command, to follow ours: ssh keeps the first value of an option.
std::string_view UsersSshArguments() {
  const char* command = std::getenv("GIT_SSH_COMMAND");
  const std::string_view text = command == nullptr ? "" : command;
  return text.starts_with("ssh ") ? text.substr(3) : "";
}

}  // namespace

Result<GitClient> GitClient::Create(const GitUrl& url, const resource::Secret& secret, Ambient ambient,
                                    Instant deadline, std::stop_token stop) {
  for (const char* key : {"username", "password", "bearerToken", "ca.crt", "identity", "known_hosts"}) {
    if (LineInSecret(secret, key).value_or("").contains('\0')) {
      return Fail(kInvalidCredentials,
                  fmt::format("the Secret's {} is binary or UTF-16; save it as UTF-8 text", key));
    }
  }
  GitClient client;
  client.address_ = url.address;
  client.deadline_ = deadline;
  client.stop_ = std::move(stop);
  client.command_.arguments = {"git"};
  client.FilterEnvironment(ambient);
  client.Set("core.hooksPath", "/dev/null");
  // Packs are quicker to write and to read than loose objects, and arrive whole or not at all.
  client.Set("fetch.unpackLimit", "1");
  // Git holds any smaller file whole while it indexes a pack, and its memory counts against our container.
  client.Set("core.bigFileThreshold", std::to_string(kMaxFileBytes));

  const bool ssh = url.transport == GitUrl::Transport::kSsh;
  if (ssh && ambient == Ambient::kWithheld &&
      !(FileInSecret(secret, "identity") && FileInSecret(secret, "known_hosts"))) {
    return Fail(kInvalidCredentials, "an SSH URL needs a secretRef with the keys identity and known_hosts");
  }
  if (ssh && !secret.empty() && !secret.contains("identity") && !secret.contains("known_hosts")) {
    return Fail(kInvalidCredentials,
                "the Secret has neither identity nor known_hosts, which an SSH URL takes");
  }
  // The user's settings may turn any URL into an SSH one, and its host key has to be checked too.
  if (const auto used = client.UseSsh(ssh ? secret : resource::Secret(), ambient); !used) return Fail(used);
  if (url.transport == GitUrl::Transport::kHttp) {
    if (const auto used = client.UseHttp(url, secret); !used) return Fail(used);
  }
  return client;
}

void GitClient::Set(const std::string& key, const std::string& value) {
  const std::string variable = fmt::format("WEFT_GIT_SETTING_{}", command_.arguments.size());
  command_.environment[variable] = value;
  command_.arguments.push_back(fmt::format("--config-env={}={}", key, variable));
}

// ssh closes the descriptors that it inherits, so it has to open ours.
Result<std::string> GitClient::PathInMemory(std::string_view bytes) {
  auto file = FileInMemory(bytes);
  if (!file) return Fail(file);
  const std::string path =
      fmt::format("/proc/{}/fd/{}", getpid(), files_.emplace_back(std::move(*file)).get());
  secrets_.push_back(path);  // It differs from one try to the next, and tells nobody anything.
  return path;
}

void GitClient::FilterEnvironment(Ambient ambient) {
  auto& environment = command_.environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (!GitMayInherit(name, ambient)) environment[name] = std::nullopt;
  }
  environment["LC_ALL"] = "C";
  environment["GIT_DIR"] = ".";
  environment["GIT_TERMINAL_PROMPT"] = "0";
  environment["GIT_ALLOW_PROTOCOL"] = "https:http:ssh:git:file";
  if (ambient == Ambient::kWithheld) {
    // Without HOME, curl would look up the user's own .netrc.
    environment["HOME"] = "/nonexistent";
    environment["GIT_CONFIG_NOSYSTEM"] = "1";
  }
}

Result<> GitClient::UseHttp(const GitUrl& url, const resource::Secret& secret) {
  const auto token = LineInSecret(secret, "bearerToken");
  const auto authority = FileInSecret(secret, "ca.crt");
  auto username = LineInSecret(secret, "username");
  auto password = LineInSecret(secret, "password");
  if (!secret.empty() && !token && !authority && !password) {
    return Fail(kInvalidCredentials,
                "the Secret has none of password, bearerToken and ca.crt, which an HTTP URL takes");
  }
  if (token && password)
    return Fail(kInvalidCredentials, "the Secret has both password and bearerToken; give one");
  if (!username) username = url.username;
  if (!password) password = url.password;
  if (password && !username) return Fail(kInvalidCredentials, "the Secret has a password but no username");
  if (HasControlCharacter(username.value_or("") + password.value_or("") + token.value_or(""))) {
    return Fail(kInvalidCredentials,
                "the username, password or token has a line break or other control character");
  }

  if (authority) {
    const auto path = PathInMemory(*authority);
    if (!path) return Fail(path);
    command_.environment["GIT_SSL_CAINFO"] = *path;
  }
  // The user's own helpers are neither to answer in place of these credentials, nor to store them.
  if (token || password) Set("credential.helper", "");
  if (token || password) command_.environment["GIT_ASKPASS"] = "";
  if (token) {
    secrets_.emplace_back(Trim(*token));
    // The whole address is the closest match there is, so it wins over the user's settings. The empty value
    // drops their headers.
    const std::string section = "http." + url.address;
    Set(section + ".extraHeader", "");
    Set(section + ".extraHeader", "Authorization: Bearer " + secrets_.back());
    // After a redirect, git would send the header to the new host.
    Set(section + ".followRedirects", "false");
  } else if (username) {
    UsePassword(url, *username, password.value_or(""));
  }
  return {};
}

// A helper, unlike a header, is asked for each host anew, so a redirect to another host gets nothing.
void GitClient::UsePassword(const GitUrl& url, const std::string& username, const std::string& password) {
  secrets_.push_back(EncodeBase64(username + ":" + password));
  secrets_.push_back(password.empty() ? username : password);
  command_.environment["WEFT_GIT_USERNAME"] = username;
  command_.environment["WEFT_GIT_PASSWORD"] = password;
  Set(fmt::format("credential.{}.username", url.origin), username);
  Set(fmt::format("credential.{}.helper", url.origin),
      R"(!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$WEFT_GIT_USERNAME" "$WEFT_GIT_PASSWORD"; }; f)");
}

Result<> GitClient::UseSsh(const resource::Secret& secret, Ambient ambient) {
  auto& environment = command_.environment;
  std::string ssh =
      "ssh -o StrictHostKeyChecking=yes -o NoHostAuthenticationForLocalhost=no "
      "-o UpdateHostKeys=no -o ControlMaster=no";
  if (const auto known_hosts = FileInSecret(secret, "known_hosts")) {
    const auto path = PathInMemory(*known_hosts);
    if (!path) return Fail(path);
    ssh += " -o GlobalKnownHostsFile=/dev/null -o UserKnownHostsFile=" + *path;
  }
  const auto identity = FileInSecret(secret, "identity");
  if (identity) {
    const auto path = PathInMemory(*identity);
    if (!path) return Fail(path);
    ssh += " -o IdentitiesOnly=yes -o IdentityAgent=none -o PreferredAuthentications=publickey";
    ssh += " -o ControlPath=none -i " + *path;
  }
  const auto passphrase = identity ? LineInSecret(secret, "password") : std::nullopt;
  if (passphrase) {
    const auto path = PathInMemory("#!/bin/sh\nprintf '%s\\n' \"$WEFT_GIT_PASSWORD\"\n");
    if (!path) return Fail(path);
    environment["SSH_ASKPASS"] = *path;
    environment["SSH_ASKPASS_REQUIRE"] = "force";
    environment["WEFT_GIT_PASSWORD"] = secrets_.emplace_back(*passphrase);
  } else {
    ssh += " -o BatchMode=yes";
  }
  ssh += ambient == Ambient::kWithheld ? " -F /dev/null" : UsersSshArguments();
  environment["GIT_SSH_COMMAND"] = ssh;
  environment["GIT_SSH_VARIANT"] = "ssh";
  return {};
}

Result<std::string> GitClient::Run(const std::filesystem::path& repository,
                                   const std::vector<std::string>& arguments) const {
  Command command = command_;
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  command.directory = repository;
  command.timeout = deadline_ - std::chrono::steady_clock::now();
  auto exit = RunCommand(command, stop_);
  if (!exit) return Fail(exit);
  if (exit->code != 0) return std::unexpected(ExplainGitFailure(exit->err, secrets_));
  return std::move(exit->out);
}

}  // namespace weft::source
