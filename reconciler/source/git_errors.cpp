#include "source/git_errors.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace weft::source {
namespace {

struct GitSymptom {
  Reason reason;
  std::string_view meaning;
  std::vector<std::string_view> phrases;  // In lower case, from git, curl and ssh in the C locale.
};

// The first that matches counts, so a cause comes before the failures that follow from it.
const std::vector<GitSymptom>& GitSymptoms() {
  static const std::vector<GitSymptom> symptoms{
      {kIoError,
       "cannot write the git cache",
       {"no space left on device", "read-only file system", "disk quota exceeded"}},
      {kHostKeyRejected, "the server's host key is not in known_hosts", {"host key verification failed"}},
      {kCertificateRejected,
       "the server's certificate is not trusted",
       {"certificate verification failed", "server verification failed", "ssl certificate",
        "certificate subject name", "ssl ca cert", "error setting certificate",
        "error adding trust anchors"}},
      {kInvalidCredentials,
       "the identity is not a private key, or its password is wrong",
       {"load key \"/proc/"}},
      {kAuthenticationFailed,
       "the server refused the credentials, or asked for some and there are none",
       {"authentication failed", "could not read username", "could not read password", "permission denied (",
        "too many authentication failures", "returned error: 401", "returned error: 403"}},
      {kRedirected,
       "the server redirects, which is not followed with a bearer token; use the new URL",
       {"returned error: 30"}},
      {kRefNotFound,
       "the repository has no such ref",
       {"couldn't find remote ref", "not our ref", "unadvertised object"}},
      {kRepositoryNotFound,
       "there is no such repository, or the credentials may not see it",
       {"' not found", "repository not found", "does not appear to be a git repository",
        "is this a git repository", "repository not exported", "could not be found", "returned error: 404"}},
      {kUnreachable,
       "the server cannot be reached, or broke off",
       {"unable to access", "unable to connect", "unable to look up", "could not resolve",
        "ssh: connect to host", "connection reset", "connection closed", "closed by remote host",
        "rpc failed", "early eof", "unexpected disconnect"}},
  };
  return symptoms;
}

std::string WithoutSecrets(std::string text, std::span<const std::string> secrets) {
  constexpr std::string_view kHidden = "***";
  for (const std::string& secret : secrets) {
    if (secret.empty()) continue;
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + kHidden.size())) {
      text.replace(at, secret.size(), kHidden);
    }
  }
  return text;
}

// Curl says "Failed to connect to host port 80 after 3 ms".
std::string WithoutTiming(std::string line) {
  const std::size_t after = line.find(" after ");
  if (after == std::string::npos) return line;
  const std::size_t unit = line.find_first_not_of("0123456789", after + 7);
  if (unit != std::string::npos && line.compare(unit, 3, " ms") == 0) line.erase(after, unit + 3 - after);
  return line;
}

std::string GitLineForPeople(std::string_view line) {
  line = Trim(line);
  for (const std::string_view prefix : {"fatal: ", "error: "}) {
    if (line.starts_with(prefix)) line.remove_prefix(prefix.size());
  }
  return Shortened(Printable(WithoutTiming(std::string(line))), 300);
}

}  // namespace

Error ExplainGitFailure(std::string_view complaint, std::span<const std::string> secrets) {
  const std::vector<std::string_view> lines = Split(complaint, '\n');
  const auto quote = [&](std::string_view line) {
    return GitLineForPeople(WithoutSecrets(std::string(line), secrets));
  };
  for (const GitSymptom& symptom : GitSymptoms()) {
    for (const std::string_view line : lines) {
      const std::string folded = FoldCase(line);
      if (std::ranges::any_of(symptom.phrases, [&](auto phrase) { return folded.contains(phrase); })) {
        return {symptom.reason, std::string(symptom.meaning) + " (" + quote(line) + ")"};
      }
    }
  }
  std::vector<std::string> first;
  for (const std::string_view line : lines) {
    if (!Trim(line).empty() && first.size() < 3) first.push_back(quote(line));
  }
  return {kFetchFailed, first.empty() ? "git failed without saying why" : "git failed: " + Join(first, "; ")};
}

}  // namespace weft::source
