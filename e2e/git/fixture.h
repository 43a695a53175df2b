#pragma once

#include <sys/types.h>

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "e2e/support/git_servers.h"
#include "e2e/support/weft.h"
#include "tests/support/expect.h"
#include "tests/support/workspace.h"

namespace weft::test {

using Credentials = std::map<std::string, std::string>;

// Awkward for a shell, a URL and a header alike.
inline const std::string kPassword = "hunter2 '\"$(x)\\%41@/:=é";
// What any spelling of the test's credentials would show.
inline constexpr std::string_view kTelltale = "hunter2";

// A repository with one page, a store, and the two ways to bring them together.
class GitFixture : public testing::Test {
 protected:
  GitFixture() { repo_.Commit({{"Page.md", "one"}}); }

  // The report of `weft sync`, having checked that nothing it printed holds a credential.
  Json Sync(const std::string& url, const Credentials& credentials = {}, std::vector<std::string> flags = {});
  // A report's outcome, or the reason that it failed.
  static std::string Verdict(const Json& report);

  // Writes a source, whose partition is its name, with a Secret if there are credentials.
  void Declare(const std::string& name, const std::string& url, const Credentials& credentials = {},
               const Json& more = Json::object());
  Operator& Start();
  // Waits until the source's Ready condition has that reason.
  [[nodiscard]] testing::AssertionResult Becomes(const std::string& name, const std::string& reason) const;
  [[nodiscard]] bool Shows(const std::string& path, const std::string& text) const;
  // Searches the log, the metrics, and every file of the store and the cache.
  void ExpectNoLeak(const std::string& text) const;
  // Each process below the operator, with its arguments.
  [[nodiscard]] std::map<pid_t, std::string> Descendants() const;
  [[nodiscard]] std::vector<std::filesystem::path> CachedPacks() const;

  [[nodiscard]] std::string store() const { return state_ / "weft.db"; }

  GitRepo repo_;
  Workspace state_;
  Workspace manifests_;
  Workspace home_;
  std::map<std::string, std::optional<std::string>> environment_{{"HOME", home_.path()},
                                                                 {"XDG_CONFIG_HOME", std::nullopt},
                                                                 {"GIT_CONFIG_GLOBAL", std::nullopt},
                                                                 {"no_proxy", "*"}};
  std::optional<Operator> weft_;
};

}  // namespace weft::test
