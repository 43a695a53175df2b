#include "controller/status_shelf.h"

#include <nlohmann/json.hpp>

#include "mesh/records.h"

namespace weft::controller {

Result<std::map<resource::Key, std::shared_ptr<const Json>>> StatusShelf::Load() const {
  const auto snapshot = store_.Read();
  if (!snapshot) return Fail(snapshot);
  const auto records = (*snapshot)->ScanRecords(shelf_, mesh::kAllRecords);
  if (!records) return Fail(records);
  std::map<resource::Key, std::shared_ptr<const Json>> statuses;
  for (const mesh::Record& record : *records) {
    auto status = ParseJson(record.value);
    if (status) statuses[resource::Key::From(record.key)] = std::make_shared<const Json>(std::move(*status));
  }
  return statuses;
}

Result<> StatusShelf::Save(const resource::Key& key, const Json& status, std::stop_token stop) const {
  return Set(key, DumpJson(status), std::move(stop));
}

Result<> StatusShelf::Drop(const resource::Key& key, std::stop_token stop) const {
  return Set(key, std::nullopt, std::move(stop));
}

Result<> StatusShelf::Set(const resource::Key& key, const std::optional<std::string>& value,
                          std::stop_token stop) const {
  {
    const auto snapshot = store_.Read();
    if (!snapshot) return Fail(snapshot);
    const auto stored = mesh::GetRecord(**snapshot, shelf_, key.str());
    if (!stored) return Fail(stored);
    if (*stored == value) return {};
  }
  return mesh::SaveRecord(store_, shelf_, key.str(), value, std::move(stop));
}

}  // namespace weft::controller
