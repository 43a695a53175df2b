#include "source/git_url.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/percent.h"
#include "base/text.h"
#include "source/repositories.h"

namespace weft::source {
namespace {

constexpr std::string_view kSchemeEnd = "://";
constexpr std::size_t kNowhere = std::string_view::npos;

// "user:password@host:port/path", after the scheme.
struct UrlParts {
  std::optional<std::string_view> user_info;
  std::string_view host;
  std::string_view path;
};

UrlParts SplitAuthority(std::string_view text, std::size_t end) {
  const std::string_view authority = text.substr(0, end);
  const std::size_t at = authority.rfind('@');
  return {.user_info = at == kNowhere ? std::nullopt : std::optional(authority.substr(0, at)),
          .host = authority.substr(at + 1),
          .path = text.substr(authority.size())};
}

// Where the host of "user@host:path" ends. As in git, a slash before the colon makes it a local path.
std::size_t ScpColon(std::string_view url) {
  const std::size_t bracket = url.find(']');
  const std::size_t colon = url.find(':', url.find('[') < url.find(':') && bracket != kNowhere ? bracket : 0);
  return colon < url.find('/') ? colon : kNowhere;
}

bool IsPlainHost(std::string_view host) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 || std::string_view("-._:[]").contains(static_cast<char>(c));
  };
  const std::size_t colon = host.rfind(':');
  const bool port_is_a_number =
      colon == kNowhere || host.ends_with(']') || host.find_first_not_of("0123456789", colon + 1) == kNowhere;
  return !host.empty() && colon != 0 && !host.starts_with('-') && !host.starts_with("[-") &&
         std::ranges::all_of(host, allowed) && port_is_a_number;
}

std::unexpected<Error> RefuseUrl(std::string_view url, std::string_view why) {
  return Fail(kLocationRefused, fmt::format("the URL {} {}", Quoted(RedactedUrl(url)), why));
}

GitUrl HttpUrl(const std::string& scheme, const UrlParts& parts) {
  GitUrl url{.transport = GitUrl::Transport::kHttp, .origin = fmt::format("{}://{}", scheme, parts.host)};
  url.address = url.origin + std::string(parts.path);
  if (parts.user_info) {
    const std::size_t colon = parts.user_info->find(':');
    url.username = PercentDecoded(parts.user_info->substr(0, colon));
    if (colon != kNowhere) url.password = PercentDecoded(parts.user_info->substr(colon + 1));
  }
  return url;
}

Result<> CheckSshUser(std::string_view url, const UrlParts& parts) {
  const std::string user = PercentDecoded(parts.user_info.value_or(""));
  if (user.contains(':')) return RefuseUrl(url, "has a password, which only http and https take");
  if (user.starts_with('-') || HasControlCharacter(user) ||
      user.find_first_of(" \"$&'();<>\\`|") != kNowhere) {
    return RefuseUrl(url, "has a user name that is not allowed");
  }
  return {};
}

Result<GitUrl> ParseUrlWithScheme(std::string_view url, std::size_t scheme_end) {
  const std::string scheme = FoldCase(url.substr(0, scheme_end));
  const std::string_view rest = url.substr(scheme_end + kSchemeEnd.size());
  const UrlParts parts = SplitAuthority(rest, rest.find('/'));
  if (scheme == "file") {
    if (parts.user_info || parts.path.empty() || !(parts.host.empty() || parts.host == "localhost")) {
      return RefuseUrl(url, "needs an absolute path, as in file:///srv/repository");
    }
    GitUrl local{.address = PercentDecoded(parts.path)};
    if (HasControlCharacter(local.address)) return RefuseUrl(url, "has a control character");
    return local;
  }
  const bool http = scheme == "https" || scheme == "http";
  const bool ssh = scheme == "ssh" || scheme == "git+ssh" || scheme == "ssh+git";
  if (!http && !ssh && scheme != "git") return RefuseUrl(url, "has to use https, http, ssh, git or file");
  if (!IsPlainHost(parts.host)) {
    return RefuseUrl(url, "has no valid host and port (in a password, write / as %2F)");
  }
  if (http && parts.path.contains('?')) return RefuseUrl(url, "has a query; a token belongs in a Secret");
  if (http) return HttpUrl(scheme, parts);
  if (const auto user = CheckSshUser(url, parts); !user) return Fail(user);
  return GitUrl{.transport = ssh ? GitUrl::Transport::kSsh : GitUrl::Transport::kGit,
                .address = fmt::format("{}://{}", ssh ? "ssh" : "git", rest)};
}

Result<GitUrl> ParseScpUrl(std::string_view url, std::size_t colon) {
  const UrlParts parts = SplitAuthority(url, colon);
  if (parts.path.starts_with("::")) return RefuseUrl(url, "has to use https, http, ssh, git or file");
  if (!parts.user_info && EqualsIgnoringCase(parts.host, "file")) {
    return RefuseUrl(url, "needs an absolute path, as in file:///srv/repository");
  }
  if (!IsPlainHost(parts.host) || RedactedUrl(url) != url) return RefuseUrl(url, "has no valid host");
  if (parts.path.starts_with(":-")) return RefuseUrl(url, "has a path that would be read as an option");
  if (const auto user = CheckSshUser(url, parts); !user) return Fail(user);
  return GitUrl{.transport = GitUrl::Transport::kSsh, .address = std::string(url)};
}

}  // namespace

bool HasControlCharacter(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; });
}

Result<GitUrl> ParseGitUrl(std::string_view url) {
  if (url.empty()) return RefuseUrl(url, "is empty");
  if (HasControlCharacter(url)) return RefuseUrl(url, "has a control character");
  if (url.starts_with('-')) return RefuseUrl(url, "would be read as an option");
  const std::size_t colon = ScpColon(url);
  if (colon == kNowhere) return GitUrl{.address = std::string(url)};
  return url.substr(colon).starts_with(kSchemeEnd) ? ParseUrlWithScheme(url, colon) : ParseScpUrl(url, colon);
}

std::string RedactedUrl(std::string_view url) {
  const std::size_t colon = ScpColon(url);
  if (colon == kNowhere) return std::string(url);
  const std::size_t scheme_end = url.find(kSchemeEnd);
  if (scheme_end == kNowhere) {
    // "user:password@host/path", with its scheme forgotten.
    const std::size_t at = url.rfind('@');
    return std::string(at != kNowhere && at > colon && url.find('@') > colon ? url.substr(at + 1) : url);
  }
  const std::string_view scheme = url.substr(0, scheme_end + kSchemeEnd.size());
  const std::string_view rest = url.substr(scheme.size());
  UrlParts parts = SplitAuthority(rest, rest.find('/'));
  // A password with a bare slash in it ends the host early.
  if (!parts.host.empty() && !IsPlainHost(parts.host)) parts = SplitAuthority(rest, kNowhere);
  // Over HTTP a token often stands alone, in the user's place.
  const bool keeps_user = parts.user_info && FoldCase(scheme).contains("ssh");
  const std::string_view user = keeps_user ? parts.user_info->substr(0, parts.user_info->find(':')) : "";
  return fmt::format("{}{}{}{}{}", scheme, user, keeps_user ? "@" : "", parts.host,
                     parts.path.substr(0, parts.path.find('?')));
}

std::string ServerOf(std::string_view url) {
  const std::size_t colon = ScpColon(url);
  if (colon == kNowhere) return {};
  if (!url.substr(colon).starts_with(kSchemeEnd)) return FoldCase(SplitAuthority(url, colon).host);
  const std::string_view rest = url.substr(colon + kSchemeEnd.size());
  return FoldCase(SplitAuthority(rest, rest.find('/')).host);
}

Result<> CheckGitRef(const resource::GitRef& ref, GitUrl::Transport transport) {
  const std::string& name = ref.name;
  const bool any_revision =
      ref.kind == resource::GitRef::Kind::kRevision && transport == GitUrl::Transport::kLocal;
  const bool plain =
      name.find_first_of(" ~^:?*[\\") == kNowhere && !name.contains("..") && !name.contains("@{");
  if (name.starts_with('-') || HasControlCharacter(name) || !(plain || any_revision)) {
    return Fail(kLocationRefused, Quoted(name) + " is not a valid name for a branch, a tag or a commit");
  }
  return {};
}

std::string FullNameOf(const resource::GitRef& ref) {
  switch (ref.kind) {
    case resource::GitRef::Kind::kHead:
      return "HEAD";
    case resource::GitRef::Kind::kBranch:
      return "refs/heads/" + ref.name;
    case resource::GitRef::Kind::kTag:
      return "refs/tags/" + ref.name;
    default:
      return ref.name;
  }
}

}  // namespace weft::source
