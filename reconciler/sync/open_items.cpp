#include "sync/open_items.h"

#include <fmt/format.h>

#include "base/digest.h"
#include "sync/codec.h"

namespace weft::sync {

void EachField(OpenItem& item, auto field) {
  field("kind", item.kind);
  field("path", item.path);
  field("file", item.file);
  field("type", item.type);
  field("reason", item.reason);
  field("message", item.message);
}

namespace {

std::string ItemShelf(const resource::Key& source, OpenItem::Kind kind) {
  return fmt::format("{}/{}", NameOf(kind), source.str());
}

}  // namespace

OpenItem OpenItem::Invalid(mesh::Path path, std::string_view file, const Error& error) {
  return {.kind = Kind::kInvalid,
          .path = std::move(path),
          .file = Printable(file),
          .reason = std::string(error.reason.name()),
          .message = error.message};
}

// No path starts with a slash.
std::string OpenItem::Key() const { return path.empty() ? "/" + Sha256Hex(file) : path.Folded(); }

std::string OpenItem::Describe() const {
  if (kind == Kind::kBlocked) return fmt::format("{} waits for the type {}", path.str(), type.str());
  if (kind == Kind::kInvalid) return fmt::format("{}: {}: {}", file, reason, message);
  return fmt::format("{}: {}", path.str(), message);
}

void OpenItems::Add(OpenItem item) {
  auto& items = shelves_[item.kind][item.Key()];
  items.push_back(std::move(item));
}

void OpenItems::Replace(const OpenItems& before, const OpenItems& after) {
  for (const auto kind : kItemKinds) {
    for (const auto& [key, items] : before.shelf(kind)) shelves_[kind].erase(key);
    for (const auto& [key, items] : after.shelf(kind)) shelves_[kind][key] = items;
  }
}

std::int64_t OpenItems::Count(OpenItem::Kind kind) const { return std::ranges::distance(Of(kind)); }

const OpenItem* OpenItems::Find(OpenItem::Kind kind, const mesh::Path& path) const {
  if (shelves_[kind].empty()) return nullptr;
  const auto found = shelves_[kind].find(path.Folded());
  return found == shelves_[kind].end() ? nullptr : &found->second.front();
}

void to_json(Json& json, const OpenItems& items) {
  using enum OpenItem::Kind;
  for (const auto kind : {kBlocked, kInvalid, kPreserved, kPruneHeld}) {
    Json& list = json[std::string(NameOf(kind))] = Json::array();
    for (const OpenItem& item : items.Of(kind)) {
      if (kind == kBlocked) {
        list.push_back({{"path", item.path}, {"type", item.type}});
      } else if (kind == kInvalid) {
        list.push_back({{"file", item.file}, {"reason", item.reason}, {"message", item.message}});
      } else {
        list.push_back({{"path", item.path}, {"message", item.message}});
      }
    }
  }
}

Result<std::vector<OpenItem>> ItemShelves::Scan(OpenItem::Kind kind, std::size_t limit) const {
  const auto records = snapshot_.ScanRecords(ItemShelf(source_, kind), limit);
  if (!records) return Fail(records);
  std::vector<OpenItem> all;
  for (const mesh::Record& record : *records) {
    auto items = codec::Decode<std::vector<OpenItem>>(record.value);
    if (!items) return items;
    std::ranges::move(*items, std::back_inserter(all));
  }
  if (all.size() > limit) all.resize(limit);
  return all;
}

Result<OpenItems> ItemShelves::All() const {
  OpenItems all;
  for (const auto kind : kItemKinds) {
    auto items = Scan(kind);
    if (!items) return Fail(items);
    for (OpenItem& item : *items) all.Add(std::move(item));
  }
  return all;
}

Result<> ItemShelves::Collect(OpenItem::Kind kind, std::span<const std::string> keys, OpenItems& into) const {
  const auto values = snapshot_.GetRecords(ItemShelf(source_, kind), keys);
  if (!values) return Fail(values);
  for (const auto& value : *values) {
    if (!value) continue;
    auto items = codec::Decode<std::vector<OpenItem>>(*value);
    if (!items) return Fail(items);
    for (OpenItem& item : *items) into.Add(std::move(item));
  }
  return {};
}

Result<> ReplaceItems(mesh::Transaction& transaction, const resource::Key& source, const OpenItems& before,
                      const OpenItems& after) {
  for (const auto kind : kItemKinds) {
    std::vector<std::string> closed;
    for (const auto& [key, items] : before.shelf(kind)) {
      if (!after.shelf(kind).contains(key)) closed.push_back(key);
    }
    std::vector<mesh::Record> changed;
    for (const auto& [key, items] : after.shelf(kind)) {
      const auto old = before.shelf(kind).find(key);
      if (old == before.shelf(kind).end() || old->second != items) changed.push_back({key, DumpJson(items)});
    }
    const std::string shelf = ItemShelf(source, kind);
    if (auto done = closed.empty() ? Result<>() : transaction.DeleteRecords(shelf, closed); !done)
      return done;
    if (auto done = changed.empty() ? Result<>() : transaction.PutRecords(shelf, changed); !done) return done;
  }
  return {};
}

}  // namespace weft::sync
