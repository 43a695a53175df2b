#pragma once

#include <optional>
#include <vector>

#include "mesh/query.h"
#include "mesh/query_fields.h"
#include "mesh/query_pattern.h"

namespace weft::mesh {

// A query's filters, read once for many nodes. They must outlive it.
class Matcher {
 public:
  explicit Matcher(const std::vector<Filter>& filters);
  bool Passes(const StoredNode& stored);

 private:
  struct Operand {
    std::string_view text;
    Pattern pattern;
    std::optional<long double> number;
  };
  struct Condition {
    const Filter* filter;
    std::vector<Operand> operands;
  };
  static bool Satisfies(const FieldValue& value, Filter::Op op, const Operand& operand);
  bool Holds(const Condition& condition, const StoredNode& stored);

  std::vector<Condition> conditions_;
  FieldReader reader_;
};

}  // namespace weft::mesh
