#include "sync/partitions.h"

#include <fmt/format.h>

namespace weft::sync {
namespace {

// The source that has lost a partition must forget its open items there.
Result<> TellFormerOwner(mesh::Transaction& transaction, mesh::Writer& writer, const resource::Key& former) {
  const auto state = FindState(transaction, former);
  if (!state) return Fail(state);
  if (!*state) return {};
  writer.Announce({mesh::Notice::Kind::kSourceTouched, former.str()});
  return mesh::MarkTouched(transaction, former, {});
}

}  // namespace

Tenure::Kind DecideTenure(const resource::Key& source, const mesh::Path& partition,
                          const std::optional<mesh::Ownership>& owner, bool has_nodes, bool occupied) {
  using enum Tenure::Kind;
  if (owner && owner->source == source) return kOwned;
  if (partition.IsInHome() || !has_nodes || (owner && !owner->left)) return kRefused;
  if (!occupied) return kVacant;
  return owner && owner->source.ns == source.ns ? kInherited : kRefused;
}

Result<Tenures> ReadTenures(mesh::Snapshot& snapshot, const resource::Key& source,
                            const std::set<mesh::Path>& partitions, const Census::ByPartition& files) {
  Tenures tenures;
  if (partitions.empty()) return tenures;
  const std::vector<mesh::Path> roots(partitions.begin(), partitions.end());
  const auto owners = mesh::GetOwners(snapshot, roots);
  if (!owners) return Fail(owners);
  for (std::size_t i = 0; i < roots.size(); ++i) {
    const auto& owner = (*owners)[i];
    bool occupied = true;
    if (!owner || (owner->left && owner->source != source)) {
      const auto first =
          snapshot.Scan({.anchor = roots[i], .limit = 1, .detail = mesh::Detail::kWithoutContent});
      if (!first) return Fail(first);
      occupied = !first->empty();
    }
    const auto own = files.find(roots[i]);
    const bool has_nodes = own != files.end() && own->second.nodes > 0;
    tenures[roots[i]] = {DecideTenure(source, roots[i], owner, has_nodes, occupied), owner};
  }
  return tenures;
}

OpenItem RefusalOf(const mesh::Path& partition, const Tenure& tenure, bool prefixed) {
  std::string why = "was made through the API";
  if (partition.IsInHome()) {
    why = "is a user's home";
  } else if (tenure.owner && tenure.owner->left) {
    why = fmt::format("still holds nodes of the namespace {}", tenure.owner->source.ns);
  } else if (tenure.owner) {
    why = "belongs to the source " + tenure.owner->source.str();
  }
  return OpenItem::Invalid(
      partition, prefixed ? "." : partition.str(),
      {kPartitionOwned,
       fmt::format("the partition {} {}, so nothing is imported into it", partition.str(), why)});
}

Result<> RecordTenures(mesh::Transaction& transaction, mesh::Writer& writer, const resource::Key& source,
                       const Tenures& tenures, const Census::ByPartition& files, const SourceState& state) {
  for (const auto& [partition, tenure] : tenures) {
    if (tenure.kind == Tenure::Kind::kRefused) continue;
    std::optional<mesh::Ownership> owner;
    if (state.owned.contains(partition)) owner = {source, !files.contains(partition)};
    if (owner == tenure.owner) continue;
    if (auto set = mesh::SetOwner(transaction, partition, owner); !set) return set;
    if (!owner || owner->left) writer.Announce({mesh::Notice::Kind::kPartitionLeft, partition.str()});
    if (tenure.owner && tenure.owner->source != source) {
      if (auto told = TellFormerOwner(transaction, writer, tenure.owner->source); !told) return told;
    }
  }
  return {};
}

}  // namespace weft::sync
