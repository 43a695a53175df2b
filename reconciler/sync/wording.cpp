#include "sync/wording.h"

#include <fmt/format.h>

#include "resource/sync_source.h"

namespace weft::sync {

std::string DescribeMassPrune(std::string_view digest) {
  return fmt::format(
      "too many nodes would go at once; to confirm, set the annotation {0}: {1} or pass --confirm-prune {1}",
      resource::kConfirmPruneAnnotation, digest);
}

std::string DescribeMissingType(const mesh::Path& type, const MissingType& missing) {
  std::string text = fmt::format("{} {} for the type {}", Counted(missing.waiting, "node"),
                                 missing.waiting == 1 ? "waits" : "wait", type.str());
  if (!missing.found_at.empty()) {
    text += fmt::format(", which this source has under another prefix, as {}: check its partition and path",
                        missing.found_at.str());
  }
  return text;
}

std::string DescribePaths(std::span<const mesh::Path> paths) {
  std::vector<std::string> names;
  for (const mesh::Path& path : paths.first(std::min(paths.size(), resource::kSampleSize))) {
    names.push_back(path.str());
  }
  if (paths.size() > names.size()) names.push_back(fmt::format("and {} more", paths.size() - names.size()));
  return Join(names, ", ");
}

std::string DescribeSkipped(const std::map<std::string, std::int64_t>& skipped) {
  std::vector<std::string> parts;
  for (const auto& [reason, count] : skipped) parts.push_back(fmt::format("{} {}", count, reason));
  return parts.empty() ? "none" : Join(parts, ", ");
}

std::string ShortRevision(std::string_view revision) { return std::string(revision.substr(0, 12)); }

std::vector<std::string> StandingWarnings(const SourceState& state) {
  std::vector<std::string> warnings;
  if (state.serial.empty()) return warnings;
  if (state.census.GivesNoNode()) {
    warnings.push_back("the source gives no node at all; files skipped: " +
                       DescribeSkipped(state.census.skipped));
  }
  if (const auto withheld = state.items[OpenItem::Kind::kWithheld].count; withheld > 0) {
    const std::vector<mesh::Path> rules(state.broken_rules.begin(), state.broken_rules.end());
    warnings.push_back(fmt::format("{} not created while an access rule is invalid: {}",
                                   Counted(withheld, "node"), DescribePaths(rules)));
  }
  for (const auto& [type, missing] : state.missing) {
    if (!missing.found_at.empty()) warnings.push_back(DescribeMissingType(type, missing));
  }
  for (const std::string& link : state.census.links) {
    warnings.push_back(link + " is a symbolic link or a submodule, and is not followed");
  }
  return warnings;
}

}  // namespace weft::sync
