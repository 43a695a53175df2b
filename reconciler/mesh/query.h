#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/store.h"

namespace weft::mesh {

inline constexpr Reason kUnanchoredQuery{"UnanchoredQuery"};
inline constexpr Reason kInvalidQuery{"InvalidQuery"};

inline constexpr std::size_t kDefaultPageRows = 100;
inline constexpr std::size_t kMaxPageRows = 1000;
// A page also ends, with a continue token, once its nodes hold this much.
inline constexpr std::size_t kMaxPageBytes = std::size_t{16} << 20;

// A field of a node, or a place inside its content.
struct FieldRef {
  enum class Name {
    kPath,
    kId,
    kNamespace,
    kNodeType,
    kName,
    kDescription,
    kCategory,
    kIcon,
    kOrder,
    kSyncBehavior,
    kVersion,
    kLastModified,
    kLastModifiedBy,
    kContent,
  };
  Name name = Name::kPath;
  std::vector<std::string> keys;  // Below kContent.
};
constexpr auto NamesOf(FieldRef::Name) {
  return std::array{"path", "id",    "namespace",    "nodeType", "name",         "description",    "category",
                    "icon", "order", "syncBehavior", "version",  "lastModified", "lastModifiedBy", "content"};
}

struct Filter {
  enum class Op { kMatches, kLess, kLessOrEqual, kGreater, kGreaterOrEqual };
  FieldRef field;
  Op op = Op::kMatches;
  // Any one may hold. With kMatches each is a pattern: * is any text, and \* and \\ are the characters.
  std::vector<std::string> values;
  bool negated = false;
};

struct Query {
  Path anchor;
  Scope scope = Scope::kExact;
  std::vector<Filter> filters;
  std::vector<FieldRef> select;  // Empty for whole nodes.
  FieldRef sort;
  bool descending = false;
  std::optional<std::size_t> limit;
  std::string continue_token;  // From the page before. Not part of the language.
};

Result<Query> ParseQuery(std::string_view text);
// Text that ParseQuery reads as the same query. Build a Query from users' values; never splice them into
// text.
std::string FormatQuery(const Query& query);

struct Page {
  std::vector<StoredNode> items;  // Content may be left out when `select` does not need it.
  std::string continue_token;     // Empty on the last page. Reveals nothing but the last item.
};

// Whether the viewer may read a path. It may read the snapshot.
using Visibility = std::function<Result<bool>(const Path&)>;

// One page. Rows that are not visible are left out before the limit applies; without `visible`, all are.
Result<Page> RunQuery(Snapshot& snapshot, const Query& query, const Visibility& visible = {});
// Every row, or the first `limit` of any number, in order and without pages, until `visit` answers false.
Result<> ForEachMatch(Snapshot& snapshot, const Query& query, const std::function<bool(StoredNode&)>& visit);
// Whether the anchor and the scope include a path.
bool Covers(const Query& query, const Path& path);
// Whether a node is covered and passes the filters.
bool Matches(const Query& query, const StoredNode& stored);

// The node as the API and the command line show it, minified; with `select`, only those fields.
std::string NodeJson(const StoredNode& stored, std::span<const FieldRef> select = {});

}  // namespace weft::mesh
