#include "store/node_row.h"

#include <fmt/format.h>

#include <algorithm>

namespace weft::store {
namespace {

std::string ContentColumn(mesh::Detail detail) {
  if (detail == mesh::Detail::kWhole) return "content";
  if (detail == mesh::Detail::kWithoutContent) return "''";
  static const std::string kIfSmall =
      fmt::format("CASE WHEN octet_length(content) > {} THEN '{}' ELSE content END",
                  mesh::kSmallContentLength, mesh::kLargeContent);
  return kIfSmall;
}

}  // namespace

std::span<char> Values::Allocate(std::size_t size) {
  return {static_cast<char*>(memory_.allocate(size + 1, 1)), size};
}

void Values::AddKey(const mesh::Path& path) {
  const auto key = Allocate(path.str().size());
  std::ranges::transform(path.str(), key.begin(), [](char c) { return FoldCase(c); });
  Add(std::string_view(key.data(), key.size()));
}

void Values::AddNode(const mesh::StoredNode& stored) {
  const mesh::Node& node = stored.node;
  AddKey(node.path);
  AddKey(node.type);
  for (const std::string* text :
       {&node.path.str(), &node.type.str(), &node.name, &node.description, &node.category, &node.icon}) {
    Add(std::string_view(*text));
  }
  Add(node.order ? Value(*node.order) : Value());
  Add(stored.version);
  Add(stored.last_modified.time_since_epoch().count());
  Add(std::string_view(stored.last_modified_by));
  if (const auto& origin = stored.origin) {
    const std::string name = origin->owner.str();
    const auto owner = Allocate(name.size());
    std::ranges::copy(name, owner.begin());
    Add(std::string_view(owner.data(), owner.size()));
    Add(std::string_view(origin->file));
    Add(Bytes{{reinterpret_cast<const char*>(origin->blob.data()), origin->blob.size()}});
  } else {
    values_.resize(values_.size() + 3);
  }
  Add(static_cast<std::int64_t>(stored.claim));
  Add(static_cast<std::int64_t>(stored.edited));
  Add(std::string_view(node.content));
}

std::string SelectNodes(mesh::Detail detail, std::string_view rest) {
  // The keys come first among the written columns, and content last.
  const auto first = kWrittenColumns.find("path,");
  std::string sql = "SELECT ";
  sql += kWrittenColumns.substr(first, kWrittenColumns.rfind("content") - first);
  sql += ContentColumn(detail);
  sql += " FROM weft_nodes ";
  return sql += rest;
}

mesh::StoredNode ReadNode(const Row& row) {
  mesh::StoredNode stored{.node = {.path = mesh::Path::Trusted(row.Text(0)),
                                   .type = mesh::Path::Trusted(row.Text(1)),
                                   .name = std::string(row.Text(2)),
                                   .description = std::string(row.Text(3)),
                                   .category = std::string(row.Text(4)),
                                   .icon = std::string(row.Text(5)),
                                   .order = row.IsNull(6) ? std::nullopt : std::optional(row.Integer(6)),
                                   .content = std::string(row.Text(15))},
                          .version = row.Integer(7),
                          .last_modified = WallTime(std::chrono::microseconds(row.Integer(8))),
                          .last_modified_by = std::string(row.Text(9)),
                          .claim = static_cast<mesh::SyncBehavior>(row.Integer(13)),
                          .edited = row.Integer(14) != 0};
  if (!row.IsNull(10)) {
    stored.origin = {.owner = resource::Key::From(row.Text(10)), .file = std::string(row.Text(11))};
    std::ranges::copy(row.Text(12).substr(0, stored.origin->blob.size()), stored.origin->blob.begin());
  }
  return stored;
}

}  // namespace weft::store
