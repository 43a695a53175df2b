#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "resource/sync_source.h"

namespace weft::source {

// A repository's address, taken apart.
struct GitUrl {
  enum class Transport { kLocal, kHttp, kSsh, kGit };
  Transport transport = Transport::kLocal;
  std::string address;  // What git is given, which holds no credential. A path for kLocal.

  // For kHttp only.
  std::string origin;  // "https://host:port"
  std::optional<std::string> username;
  std::optional<std::string> password;
};

// One would end a line of git's protocols early.
bool HasControlCharacter(std::string_view text);

// Fails with kLocationRefused for other transports, and for anything that git or ssh could read as an option.
Result<GitUrl> ParseGitUrl(std::string_view url);

// Fails with kLocationRefused for a name that git would read as an option, a pattern or a refspec.
Result<> CheckGitRef(const resource::GitRef& ref, GitUrl::Transport transport);

// "HEAD", "refs/heads/main", "refs/tags/v1", or the name as it was given.
std::string FullNameOf(const resource::GitRef& ref);

}  // namespace weft::source
