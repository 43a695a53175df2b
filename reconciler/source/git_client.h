#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "base/subprocess.h"
#include "resource/feed.h"
#include "source/git_url.h"

namespace weft::source {

// Runs git for one remote. Credentials reach it through its environment and through files in memory, so they
// are in no argument list and on no disk.
class GitClient {
 public:
  // Whether git may also use this process's own settings, keys, agent and credential helpers.
  enum class Ambient { kUsed, kWithheld };

  // All its commands together have until the deadline.
  static Result<GitClient> Create(const GitUrl& url, const resource::Secret& secret, Ambient ambient,
                                  Instant deadline, std::stop_token stop);

  [[nodiscard]] const std::string& address() const { return address_; }
  // Gives stdout, or the reason that git failed.
  [[nodiscard]] Result<std::string> Run(const std::filesystem::path& repository,
                                        const std::vector<std::string>& arguments) const;

 private:
  GitClient() = default;
  void Set(const std::string& key, const std::string& value);
  Result<std::string> PathInMemory(std::string_view bytes);
  void FilterEnvironment(Ambient ambient);
  Result<> UseHttp(const GitUrl& url, const resource::Secret& secret);
  void UsePassword(const GitUrl& url, const std::string& username, const std::string& password);
  Result<> UseSsh(const resource::Secret& secret, Ambient ambient);

  std::string address_;
  Command command_;
  std::vector<Descriptor> files_;
  std::vector<std::string> secrets_;
  Instant deadline_;
  std::stop_token stop_;
};

}  // namespace weft::source
