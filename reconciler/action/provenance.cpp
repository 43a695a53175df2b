#include "action/provenance.h"

#include <nlohmann/json.hpp>

#include "mesh/records.h"
#include "resource/sync_source.h"
#include "resource/sync_source_status.h"
#include "sync/open_items.h"

namespace weft::action {

Result<std::string> BaselineOf(mesh::Store& store, const resource::Key& source) {
  const auto snapshot = store.Read();
  if (!snapshot) return Fail(snapshot);
  const auto stored = mesh::GetRecord(**snapshot, resource::kSyncSource.StatusShelf(), source.str());
  if (!stored) return Fail(stored);
  const auto status = ParseJson(stored->value_or("{}"));
  return resource::ReadSyncSourceStatus(status ? &*status : nullptr).baseline;
}

Result<std::optional<std::string>> Discrepancy(mesh::Store& store, const resource::Key& source,
                                               const mesh::Path& path) {
  const auto snapshot = store.Read();
  if (!snapshot) return Fail(snapshot);
  const std::array keys{path.Folded()};
  for (const auto kind : {sync::OpenItem::Kind::kInvalid, sync::OpenItem::Kind::kPruneHeld}) {
    sync::OpenItems items;
    if (const auto got = sync::ItemShelves(**snapshot, source).Collect(kind, keys, items); !got)
      return Fail(got);
    if (const sync::OpenItem* item = items.Find(kind, path)) return item->Describe();
  }
  return std::nullopt;
}

}  // namespace weft::action
