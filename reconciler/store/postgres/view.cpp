#include "store/postgres/view.h"

#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>

#include "store/change_log.h"
#include "store/node_row.h"
#include "store/postgres/wire.h"

namespace weft::store {
namespace {

// From one key to the next, and on meeting a grandchild past its whole folder.
// $1 and $2 bound the keys, $3 is the limit, $4 the children's prefix, and $5 the type.
std::string ChildKeysSql(bool typed) {
  return fmt::format(R"(
WITH RECURSIVE walk (key) AS (
  (SELECT path_key FROM weft_nodes WHERE {0} path_key >= $1 AND path_key < $2 ORDER BY path_key LIMIT 1)
  UNION ALL
  SELECT (SELECT path_key FROM weft_nodes WHERE {0} path_key < $2 AND path_key >=
            CASE WHEN strpos({1}, '/') = 0 THEN key || chr(1) ELSE $4 || split_part({1}, '/', 1) || '{2}' END
          ORDER BY path_key LIMIT 1)
  FROM walk WHERE key IS NOT NULL)
SELECT key FROM walk WHERE strpos({1}, '/') = 0 LIMIT $3)",
                     typed ? "type_key = $5 AND" : "", "substr(key, length($4) + 1)", kAfterSlash);
}

}  // namespace

PostgresView::~PostgresView() {
  if (connection_) std::ignore = connection_->Post("ROLLBACK");
}

Result<> PostgresView::RunEach(std::string_view sql, std::size_t runs, std::span<const Value> values,
                               const OnRow& on_row) {
  if (!connection_) return TransactionEnded();
  return connection_->RunEach(sql, runs, values, on_row);
}

Result<> PostgresView::RunOnKeys(std::string_view sql, std::span<const mesh::Path> paths,
                                 const OnRow& on_row) {
  Values keys;
  for (const mesh::Path& path : paths) keys.AddKey(path);
  const std::string array = TextArray(keys.all());
  return RunEach(sql, paths.empty() ? 0 : 1, std::array<Value, 1>{Bytes{array}}, on_row);
}

Result<std::vector<std::optional<mesh::StoredNode>>> PostgresView::Get(std::span<const mesh::Path> paths) {
  static const std::string kSql = SelectNodes(mesh::Detail::kWhole, "WHERE path_key = ANY ($1)");
  std::vector<std::optional<mesh::StoredNode>> found(paths.size());
  std::unordered_multimap<mesh::Path, std::size_t> places;
  const auto ran = RunOnKeys(kSql, paths, [&](std::size_t, const Row& row) {
    for (std::size_t i = places.size(); i < paths.size(); ++i) places.emplace(paths[i], i);
    const auto [first, last] = places.equal_range(mesh::Path::Trusted(row.Text(0)));
    for (auto place = first; place != last; ++place) found[place->second] = ReadNode(row);
  });
  if (!ran) return Fail(ran);
  return found;
}

Result<> PostgresView::ScanChildren(const mesh::Range& range, const KeyRange& keys,
                                    std::vector<mesh::StoredNode>& found) {
  Values values;
  for (const Value& value :
       std::initializer_list<Value>{keys.from, keys.to, RowLimit(range.limit), keys.prefix}) {
    values.Add(value);
  }
  if (range.type) values.AddKey(*range.type);
  const std::string rest =
      "WHERE path_key = ANY (ARRAY(" + ChildKeysSql(range.type.has_value()) + ")) ORDER BY path_key";
  return Run(SelectNodes(range.detail, rest), values.all(), AppendTo(found));
}

// A key share lock keeps a row from being deleted, and lets it be updated.
Result<std::vector<bool>> PostgresView::TypesExist(std::span<const mesh::Path> types) {
  if (!turn_) return SqlView::TypesExist(types);
  std::unordered_set<mesh::Path> found;
  const auto ran =
      RunOnKeys("SELECT path FROM weft_nodes WHERE path_key = ANY ($1) ORDER BY path_key FOR KEY SHARE",
                types, [&](std::size_t, const Row& row) { found.insert(mesh::Path::Trusted(row.Text(0))); });
  if (!ran) return Fail(ran);
  std::vector<bool> exist;
  for (const mesh::Path& type : types) exist.push_back(found.contains(type));
  return exist;
}

// The count is a statement of its own, so that it sees the instances of whoever the lock waited for.
Result<std::vector<std::int64_t>> PostgresView::CountInstances(std::span<const mesh::Path> types,
                                                               std::int64_t at_most) {
  if (turn_) {
    const auto locked =
        RunOnKeys("SELECT FROM weft_nodes WHERE path_key = ANY ($1) ORDER BY path_key FOR UPDATE", types, {});
    if (!locked) return Fail(locked);
  }
  // Most of what a large prune asks about is the type of nothing, which one statement can tell.
  std::vector<mesh::Path> used;
  std::vector<std::size_t> places;
  const auto ran = RunOnKeys(
      "SELECT place FROM unnest($1::text[]) WITH ORDINALITY AS asked (key, place), "
      "LATERAL (SELECT FROM weft_nodes WHERE type_key = asked.key LIMIT 1) AS instance",
      types,
      [&](std::size_t, const Row& row) { used.push_back(types[places.emplace_back(row.Integer(0) - 1)]); });
  const auto counted = ran ? SqlView::CountInstances(used, at_most) : Fail(ran);
  if (!counted) return counted;
  std::vector<std::int64_t> counts(types.size());
  for (std::size_t i = 0; i < places.size(); ++i) counts[places[i]] = (*counted)[i];
  return counts;
}

Result<> PostgresView::RunOnRecords(std::string_view sql, std::string_view shelf,
                                    std::span<const std::string> keys, const OnRow& on_row) {
  const std::string array = BytesArray(keys);
  return RunEach(sql, keys.empty() ? 0 : 1, std::array<Value, 2>{shelf, Bytes{array}}, on_row);
}

Result<std::vector<std::optional<std::string>>> PostgresView::GetRecords(std::string_view shelf,
                                                                         std::span<const std::string> keys) {
  std::vector<std::optional<std::string>> found(keys.size());
  const auto ran = RunOnRecords(
      "SELECT place, value FROM unnest($2::bytea[]) WITH ORDINALITY AS asked (key, place), "
      "LATERAL (SELECT value FROM weft_records WHERE shelf = $1 AND key = asked.key LIMIT 1) AS record",
      shelf, keys, [&](std::size_t, const Row& row) { found[row.Integer(0) - 1] = row.Text(1); });
  if (!ran) return Fail(ran);
  return found;
}

Result<> PostgresView::DeleteRecords(std::string_view shelf, std::span<const std::string> keys) {
  return RunOnRecords("DELETE FROM weft_records WHERE shelf = $1 AND key = ANY ($2)", shelf, keys, {});
}

Result<> PostgresView::Insert(std::span<const mesh::StoredNode> nodes) {
  static const std::string kSql =
      fmt::format("COPY weft_nodes ({}) FROM STDIN (FORMAT binary)", kWrittenColumns);
  if (!connection_) return TransactionEnded();
  return connection_->Copy(kSql, nodes.size(), [&](std::size_t row, std::string& out) {
    Values values(kWrittenColumnCount);
    values.AddNode(nodes[row]);
    AppendCopyRow(out, values.all());
  });
}

Result<> PostgresView::Delete(std::span<const mesh::Path> paths) {
  return RunOnKeys("DELETE FROM weft_nodes WHERE path_key = ANY ($1)", paths, {});
}

// Positions are in commit order because each is taken under a lock that lasts until its commit is visible.
// That lock and the commit travel together, so nobody waits for this process in between.
Result<> PostgresView::Commit(const mesh::ChangeSet& changes) {
  if (!connection_) return TransactionEnded();
  const auto turn = std::move(turn_);
  const auto connection = std::move(connection_);
  const std::string entry = EncodeEntry(changes);
  if (entry.empty()) return connection->Run("COMMIT");
  const std::array<Value, 2> logged{Bytes{entry}, std::ssize(entry)};
  const std::array<Value, 2> bounds{kLogEntries, kLogBytes};
  return connection->RunSteps(std::to_array<PostgresConnection::Step>({
      {"SELECT pg_advisory_xact_lock('weft_log'::regclass::oid::int, 0)"},
      {kAppendToLog, logged},
      {kTrimLog, bounds},
      {"NOTIFY weft_log"},
      {"COMMIT"},
  }));
}

}  // namespace weft::store
