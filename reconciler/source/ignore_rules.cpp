#include "source/ignore_rules.h"

#include <fnmatch.h>

#include <algorithm>
#include <span>

#include "base/text.h"

namespace weft::source {
namespace {

constexpr std::string_view kAnySegments = "**";

std::string_view WithoutTrailingSpace(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::size_t end = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == ' ') continue;
    if (line[i] == '\\') ++i;
    end = i + 1;
  }
  return line.substr(0, end);
}

bool GlobMatches(const std::string& glob, const char* segment) {
  return fnmatch(glob.c_str(), segment, FNM_CASEFOLD) == 0;
}

// `name` has a NUL after each segment. Only the latest ** is ever tried again, so the work is at most globs
// times segments.
bool SegmentsMatch(std::span<const std::string> globs, std::string_view name) {
  const auto after = [&](std::size_t at) { return name.find('\0', at) + 1; };
  std::size_t glob = 0;
  std::size_t retry_glob = 0;
  std::size_t retry_at = 0;
  for (std::size_t at = 0; at < name.size();) {
    if (glob < globs.size() && globs[glob] == kAnySegments) {
      retry_glob = ++glob;
      retry_at = at;
    } else if (glob < globs.size() && GlobMatches(globs[glob], &name[at])) {
      ++glob;
      at = after(at);
    } else if (retry_glob > 0) {
      glob = retry_glob;
      at = retry_at = after(retry_at);
    } else {
      return false;
    }
  }
  return glob == globs.size();
}

}  // namespace

void IgnoreRules::Add(std::string_view lines) {
  while (!lines.empty()) {
    std::string_view line = WithoutTrailingSpace(TakeLine(lines));
    if (line.starts_with('#')) continue;
    Rule rule{.folders_only = line.ends_with('/'), .includes = line.starts_with('!')};
    if (rule.includes) line.remove_prefix(1);
    if (rule.folders_only) line.remove_suffix(1);
    rule.anchored = line.contains('/');
    if (line.starts_with('/')) line.remove_prefix(1);
    if (line.empty()) continue;
    for (const auto segment : Split(line, '/')) {
      const bool stars = segment.size() > 1 && segment.find_first_not_of('*') == std::string_view::npos;
      rule.segments.emplace_back(stars ? kAnySegments : segment);
    }
    // At the end, ** is everything inside a folder but not the folder.
    if (rule.anchored && rule.segments.back() == kAnySegments) rule.segments.emplace_back("*");
    rules_.push_back(std::move(rule));
  }
}

bool IgnoreRules::Ignores(std::string_view name, Entry entry) const {
  std::string segments;
  segments.reserve(name.size() + 1);
  segments.append(name).push_back('\0');
  std::ranges::replace(segments, '/', '\0');
  const char* last = &segments[name.rfind('/') + 1];
  const auto decisive = std::find_if(rules_.rbegin(), rules_.rend(), [&](const Rule& rule) {
    if (rule.folders_only && entry != Entry::kFolder) return false;
    return rule.anchored ? SegmentsMatch(rule.segments, segments) : GlobMatches(rule.segments[0], last);
  });
  return decisive != rules_.rend() && !decisive->includes;
}

}  // namespace weft::source
