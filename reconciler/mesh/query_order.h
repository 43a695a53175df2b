#pragma once

#include <optional>
#include <string>

#include "mesh/query.h"
#include "mesh/query_fields.h"

namespace weft::mesh {

// Only so much of a text takes part in a sort, which bounds a sort's memory and a token's length.
inline constexpr std::size_t kSortedTextBytes = kMaxPathBytes;

// A row's place in a query's order.
struct Rank {
  enum class Kind : char { kNumber = '0', kText, kAbsent };
  Kind kind = Kind::kAbsent;
  long double number = 0;
  std::string text;
  Path path;
};

// Numbers, then texts, then rows without the field, which come last in both directions. Ties go by path.
class RowOrder {
 public:
  explicit RowOrder(const Query& query) : query_(query) {}

  // Whether it is the order in which a store scans.
  [[nodiscard]] bool IsPathOrder() const {
    return query_.sort.name == FieldRef::Name::kPath && !query_.descending;
  }
  Rank RankOf(const StoredNode& stored);
  [[nodiscard]] bool Before(const Rank& a, const Rank& b) const;

  // Safe in a URL as it is.
  [[nodiscard]] std::string Token(const Rank& last) const;
  // The rank in the query's continue token; nullopt without one.
  [[nodiscard]] Result<std::optional<Rank>> Start() const;

 private:
  [[nodiscard]] std::string TokenPrefix() const;

  const Query& query_;
  FieldReader reader_;
};

}  // namespace weft::mesh
