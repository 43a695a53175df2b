#include "sync/census.h"

#include <algorithm>

#include "sync/path_view.h"

namespace weft::sync {

void Census::CountSkipped(const source::File& file, source::Skip why, int count) {
  const std::string reason(NameOf(why));
  if ((skipped[reason] += count) == 0) skipped.erase(reason);
  if (why != source::Skip::kLink && why != source::Skip::kSubmodule) return;
  if (count > 0) {
    links.insert(Printable(file.name));
  } else {
    links.erase(Printable(file.name));
  }
}

void Census::CountPlaced(const mesh::Path& path, Says says, int count) {
  if (says == Says::kNothing) return CountSkipped({}, source::Skip::kNotANode, count);
  const auto entry = by_spelling.try_emplace(std::string(PartitionOf(path.str()))).first;
  (says == Says::kNode ? entry->second.nodes : entry->second.invalid) += count;
  if (entry->second == Files()) by_spelling.erase(entry);
}

Census::ByPartition Census::Partitions() const {
  ByPartition partitions;
  for (const auto& [spelling, files] : by_spelling) {
    if (files.nodes > 0) partitions[mesh::Path::Trusted(spelling)].nodes += files.nodes;
  }
  for (const auto& [spelling, files] : by_spelling) {
    partitions[mesh::Path::Trusted(spelling)].invalid += files.invalid;
  }
  return partitions;
}

std::size_t Census::FileCount() const {
  std::size_t count = 0;
  for (const auto& [spelling, files] : by_spelling) count += files.nodes + files.invalid;
  for (const auto& [reason, files] : skipped) count += files;
  return count;
}

bool Census::GivesNoNode() const {
  return std::ranges::all_of(by_spelling, [](const auto& entry) { return entry.second.nodes == 0; });
}

bool Census::IsLinked(std::string_view file) const {
  return !links.empty() && AnyAtOrAbove(file, [&](auto name) { return links.contains(Printable(name)); });
}

}  // namespace weft::sync
