#include "store/sql_view.h"

#include <algorithm>

#include "store/change_log.h"
#include "store/node_row.h"

namespace weft::store {
namespace {

// No path has a control character, so a key and this is the least text that sorts after the key.
constexpr char kLeastCharacter = '\x01';

std::string BeyondEveryKey() {
  std::string key;
  while (key.size() <= mesh::kMaxPathBytes) key += "\U0010FFFF";
  return key;
}

KeyRange KeysBelow(const mesh::Range& range) {
  const std::string anchor = range.anchor.Folded();
  KeyRange keys = anchor.empty() ? KeyRange{.to = BeyondEveryKey()}
                                 : KeyRange{.prefix = anchor + '/', .to = anchor + kAfterSlash};
  keys.from = std::max(keys.prefix, range.after.Folded() + kLeastCharacter);
  return keys;
}

}  // namespace

OnRow SqlView::AppendTo(std::vector<mesh::StoredNode>& found) {
  return [&found](std::size_t, const Row& row) { found.push_back(ReadNode(row)); };
}

std::int64_t SqlView::RowLimit(std::size_t limit) {
  return static_cast<std::int64_t>(std::min(limit, mesh::kAllRecords));
}

Result<> SqlView::ForEachKey(std::string_view sql, std::span<const mesh::Path> paths, const OnRow& on_row) {
  Values keys;
  for (const mesh::Path& path : paths) keys.AddKey(path);
  return RunEach(sql, paths.size(), keys.all(), on_row);
}

Result<std::vector<std::optional<mesh::StoredNode>>> SqlView::Get(std::span<const mesh::Path> paths) {
  static const std::string kSql = SelectNodes(mesh::Detail::kWhole, "WHERE path_key = $1");
  std::vector<std::optional<mesh::StoredNode>> found(paths.size());
  const auto ran = ForEachKey(kSql, paths, [&](std::size_t i, const Row& row) { found[i] = ReadNode(row); });
  if (!ran) return Fail(ran);
  return found;
}

Result<std::vector<mesh::StoredNode>> SqlView::Scan(const mesh::Range& range) {
  using enum mesh::Scope;
  std::vector<mesh::StoredNode> found;
  if ((range.scope == kExact || range.scope == kSubtree) && range.after < range.anchor && range.limit > 0) {
    const auto ran =
        ForEachKey(SelectNodes(range.detail, "WHERE path_key = $1"), {&range.anchor, 1}, AppendTo(found));
    if (!ran) return Fail(ran);
    if (range.type && !found.empty() && found.front().node.type != *range.type) found.clear();
  }
  if (range.scope == kExact || found.size() == range.limit) return found;
  const KeyRange keys = KeysBelow(range);
  if (keys.from >= keys.to) return found;
  const auto ran =
      range.scope == kChildren ? ScanChildren(range, keys, found) : ScanDescendants(range, keys, found);
  if (!ran) return Fail(ran);
  return found;
}

Result<> SqlView::ScanDescendants(const mesh::Range& range, const KeyRange& keys,
                                  std::vector<mesh::StoredNode>& found) {
  Values values;
  values.Add(keys.from);
  values.Add(keys.to);
  values.Add(RowLimit(range.limit - found.size()));
  if (range.type) values.AddKey(*range.type);
  const std::string rest = std::string(range.type ? "WHERE type_key = $4 AND" : "WHERE") +
                           " path_key >= $1 AND path_key < $2 ORDER BY path_key LIMIT $3";
  return Run(SelectNodes(range.detail, rest), values.all(), AppendTo(found));
}

Result<std::vector<mesh::StoredNode>> SqlView::Claims() {
  std::vector<mesh::StoredNode> found;
  const auto ran = Run(SelectNodes(mesh::Detail::kWithoutContent, "WHERE claim <> 0 ORDER BY path_key"), {},
                       AppendTo(found));
  if (!ran) return Fail(ran);
  return found;
}

Result<std::vector<bool>> SqlView::TypesExist(std::span<const mesh::Path> types) {
  std::vector<bool> exist(types.size());
  const auto ran = ForEachKey("SELECT 1 FROM weft_nodes WHERE path_key = $1", types,
                              [&](std::size_t i, const Row&) { exist[i] = true; });
  if (!ran) return Fail(ran);
  return exist;
}

Result<std::vector<std::int64_t>> SqlView::CountInstances(std::span<const mesh::Path> types,
                                                          std::int64_t at_most) {
  Values values;
  for (const mesh::Path& type : types) {
    values.AddKey(type);
    values.Add(at_most);
  }
  std::vector<std::int64_t> counts(types.size());
  const auto ran = RunEach(
      "SELECT count(*) FROM (SELECT 1 FROM weft_nodes WHERE type_key = $1 AND path_key <> $1 "
      "AND substr(path_key, 1, 1) <> '~' LIMIT $2) AS instances",
      types.size(), values.all(), [&](std::size_t i, const Row& row) { counts[i] = row.Integer(0); });
  if (!ran) return Fail(ran);
  return counts;
}

Result<> SqlView::ForEachRecord(std::string_view sql, std::string_view shelf,
                                std::span<const std::string> keys, const OnRow& on_row) {
  std::vector<Value> values;
  for (const std::string& key : keys) values.insert(values.end(), {shelf, Bytes{key}});
  return RunEach(sql, keys.size(), values, on_row);
}

Result<std::vector<std::optional<std::string>>> SqlView::GetRecords(std::string_view shelf,
                                                                    std::span<const std::string> keys) {
  std::vector<std::optional<std::string>> found(keys.size());
  const auto ran = ForEachRecord("SELECT value FROM weft_records WHERE shelf = $1 AND key = $2", shelf, keys,
                                 [&](std::size_t i, const Row& row) { found[i] = row.Text(0); });
  if (!ran) return Fail(ran);
  return found;
}

Result<std::vector<mesh::Record>> SqlView::ScanRecords(std::string_view shelf, std::size_t limit) {
  std::vector<mesh::Record> found;
  const auto ran = Run("SELECT key, value FROM weft_records WHERE shelf = $1 ORDER BY key LIMIT $2",
                       std::array<Value, 2>{shelf, RowLimit(limit)}, [&](std::size_t, const Row& row) {
                         found.push_back({std::string(row.Text(0)), std::string(row.Text(1))});
                       });
  if (!ran) return Fail(ran);
  return found;
}

Result<mesh::Position> SqlView::Head() {
  mesh::Position head = 0;
  const auto ran = Run(kSelectHead, {}, [&](std::size_t, const Row& row) { head = row.Integer(0); });
  if (!ran) return Fail(ran);
  return head;
}

Result<> SqlView::Update(std::span<const mesh::StoredNode> nodes) {
  static const std::string kSql =
      "UPDATE weft_nodes SET (" + std::string(kWrittenColumns.substr(kWrittenColumns.find("type_key"))) +
      ") = ($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18) WHERE path_key = $1";
  Values values;
  for (const mesh::StoredNode& stored : nodes) values.AddNode(stored);
  return RunEach(kSql, nodes.size(), values.all(), {});
}

Result<> SqlView::Delete(std::span<const mesh::Path> paths) {
  return ForEachKey("DELETE FROM weft_nodes WHERE path_key = $1", paths, {});
}

Result<> SqlView::PutRecords(std::string_view shelf, std::span<const mesh::Record> records) {
  std::vector<Value> values;
  for (const auto& [key, value] : records) values.insert(values.end(), {shelf, Bytes{key}, Bytes{value}});
  return RunEach(
      "INSERT INTO weft_records (shelf, key, value) VALUES ($1, $2, $3) "
      "ON CONFLICT (shelf, key) DO UPDATE SET value = excluded.value",
      records.size(), values, {});
}

Result<> SqlView::DeleteRecords(std::string_view shelf, std::span<const std::string> keys) {
  return ForEachRecord("DELETE FROM weft_records WHERE shelf = $1 AND key = $2", shelf, keys, {});
}

}  // namespace weft::store
