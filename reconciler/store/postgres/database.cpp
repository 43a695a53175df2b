#include "store/postgres/database.h"

#include <array>

namespace weft::store {
namespace {

// Keys compare as bytes whatever the database's collation. The index by type is partial only so that no plan
// made while the table was empty can use it to look up a path. The view has a join so that it cannot be
// written.
constexpr std::array<std::string_view, 1> kPostgresMigrations{R"(
CREATE TABLE weft_schema (version bigint NOT NULL);
INSERT INTO weft_schema VALUES (0);

CREATE TABLE weft_nodes (
  path_key text COLLATE "C" PRIMARY KEY, type_key text COLLATE "C", path text, node_type text,
  name text, description text, category text, icon text, sort_order bigint,
  version bigint, modified bigint, modified_by text,
  owner text, file text, blob_id bytea, claim bigint, edited bigint, content text);
CREATE INDEX weft_nodes_by_type ON weft_nodes (type_key, path_key) WHERE type_key IS NOT NULL;
CREATE INDEX weft_nodes_claimed ON weft_nodes (path_key) WHERE claim <> 0;

CREATE TABLE weft_records (shelf text COLLATE "C", key bytea, value bytea NOT NULL, PRIMARY KEY (shelf, key));
CREATE TABLE weft_locks (name text COLLATE "C" PRIMARY KEY);

CREATE TABLE weft_log (position bigint PRIMARY KEY, bytes_so_far bigint NOT NULL, entry bytea NOT NULL);
INSERT INTO weft_log VALUES (0, 0, '');

CREATE VIEW nodes AS SELECT
  path, path_key, nullif(node_type, '') AS node_type, nullif(name, '') AS name,
  nullif(description, '') AS description, nullif(category, '') AS category, nullif(icon, '') AS icon,
  sort_order, nullif(content, '')::json AS content, version,
  timestamptz 'epoch' + modified * interval '1 microsecond' AS last_modified,
  modified_by AS last_modified_by, owner AS source, nullif(file, '') AS file,
  CASE claim WHEN 0 THEN 'Include' WHEN 1 THEN 'ExcludeThisOnly' ELSE 'ExcludeThisAndChildren' END
    AS sync_behavior,
  edited <> 0 AS edited
FROM weft_nodes, (SELECT) AS read_only;
)"};

Result<std::int64_t> PostgresSchemaVersion(Session& session) {
  auto tables = session.Number(
      "SELECT count(*) FROM pg_class WHERE relname = 'weft_schema' AND pg_table_is_visible(oid)");
  return tables.value_or(0) == 0 ? tables : session.Number(kSelectVersion);
}

}  // namespace

Migrations PostgresMigrations() { return kPostgresMigrations; }

Result<> PreparePostgresTables(Session& session, IfMissing if_missing, Migrations migrations) {
  auto version = PostgresSchemaVersion(session);
  if (!version) return Fail(version);
  if (*version >= std::ssize(migrations)) return CheckVersion(*version, migrations);
  if (*version == 0 && if_missing == IfMissing::kFail)
    return Fail(kNoStore, "the database has no tables of Weft's");

  auto locked = session.RunScript(
      "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(hashtext('weft migrations'))");
  if (!locked) return locked;
  version = PostgresSchemaVersion(session);
  if (!version) return Fail(version);
  if (*version > 0 && *version < std::ssize(migrations)) {
    // Every transaction reads this table first, so older replicas finish theirs and then see the new version.
    locked = session.RunScript("SET LOCAL lock_timeout = '30s'; LOCK TABLE weft_schema");
    if (!locked) return locked;
  }
  if (auto migrated = Migrate(session, *version, migrations); !migrated) return migrated;
  return session.RunScript("COMMIT");
}

}  // namespace weft::store
