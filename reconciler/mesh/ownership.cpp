#include "mesh/ownership.h"

#include "base/digest.h"
#include "mesh/records.h"

namespace weft::mesh {
namespace {

constexpr std::string_view kOwnersShelf = "owners";
constexpr std::string_view kLeftSuffix = " left";

std::string TouchShelf(const resource::Key& source) { return "touched/" + source.str(); }

}  // namespace

Result<std::vector<std::optional<Ownership>>> GetOwners(Snapshot& snapshot,
                                                        std::span<const Path> partitions) {
  std::vector<std::string> keys;
  for (const Path& partition : partitions) keys.push_back(partition.Folded());
  const auto values = snapshot.GetRecords(kOwnersShelf, keys);
  if (!values) return Fail(values);
  std::vector<std::optional<Ownership>> owners;
  for (const auto& value : *values) {
    auto& owner = owners.emplace_back();
    if (value)
      owner = {resource::Key::From(value->substr(0, value->find(' '))), value->ends_with(kLeftSuffix)};
  }
  return owners;
}

Result<std::optional<Ownership>> GetOwner(Snapshot& snapshot, const Path& partition) {
  const auto owners = GetOwners(snapshot, {&partition, 1});
  if (!owners) return Fail(owners);
  return owners->front();
}

Result<> SetOwner(Transaction& transaction, const Path& partition, const std::optional<Ownership>& owner) {
  if (!owner) return DeleteRecord(transaction, kOwnersShelf, partition.Folded());
  return PutRecord(transaction, kOwnersShelf,
                   {partition.Folded(), owner->source.str().append(owner->left ? kLeftSuffix : "")});
}

Result<> MarkTouched(Transaction& transaction, const resource::Key& source, const Path& path) {
  return PutRecord(transaction, TouchShelf(source), {path.Folded(), RandomHex(8)});
}

Result<std::vector<Touch>> GetTouches(Snapshot& snapshot, const resource::Key& source) {
  const auto records = snapshot.ScanRecords(TouchShelf(source), kAllRecords);
  if (!records) return Fail(records);
  std::vector<Touch> touches;
  for (const Record& record : *records) touches.push_back({Path::Trusted(record.key), record.value});
  return touches;
}

Result<> ClearTouches(Transaction& transaction, const resource::Key& source, std::span<const Touch> seen) {
  if (seen.empty()) return {};
  std::vector<std::string> keys;
  for (const Touch& touch : seen) keys.push_back(touch.path.Folded());
  const auto tokens = transaction.GetRecords(TouchShelf(source), keys);
  if (!tokens) return Fail(tokens);
  std::vector<std::string> handled;
  for (std::size_t i = 0; i < seen.size(); ++i) {
    if ((*tokens)[i] == seen[i].token) handled.push_back(keys[i]);
  }
  return transaction.DeleteRecords(TouchShelf(source), handled);
}

}  // namespace weft::mesh
