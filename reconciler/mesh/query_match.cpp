#include "mesh/query_match.h"

#include <algorithm>

namespace weft::mesh {
namespace {

bool OrderSatisfies(std::partial_ordering order, Filter::Op op) {
  switch (op) {
    case Filter::Op::kMatches:
      return order == 0;
    case Filter::Op::kLess:
      return order < 0;
    case Filter::Op::kLessOrEqual:
      return order <= 0;
    case Filter::Op::kGreater:
      return order > 0;
    case Filter::Op::kGreaterOrEqual:
      return order >= 0;
  }
  return false;
}

}  // namespace

Matcher::Matcher(const std::vector<Filter>& filters) {
  for (const Filter& filter : filters) {
    auto& operands = conditions_.emplace_back(&filter).operands;
    for (const std::string& value : filter.values)
      operands.push_back({value, Pattern(value), NumberIn(value)});
  }
}

bool Matcher::Satisfies(const FieldValue& value, Filter::Op op, const Operand& operand) {
  if (value.kind == FieldValue::Kind::kObject) return op == Filter::Op::kMatches && operand.text == "*";
  if (value.kind == FieldValue::Kind::kNumber && operand.number) {
    return OrderSatisfies(NumberIn(value.text) <=> operand.number, op);
  }
  if (op == Filter::Op::kMatches) return operand.pattern.Matches(value.text);
  return value.kind == FieldValue::Kind::kText &&
         OrderSatisfies(CompareIgnoringCase(value.text, operand.text), op);
}

bool Matcher::Holds(const Condition& condition, const StoredNode& stored) {
  const Filter& filter = *condition.filter;
  bool present = false;
  const bool satisfied = reader_.Any(stored, filter.field, [&](const FieldValue& value) {
    present = true;
    return std::ranges::any_of(condition.operands,
                               [&](const Operand& operand) { return Satisfies(value, filter.op, operand); });
  });
  // The empty text stands for an absent field.
  return present ? satisfied : filter.op == Filter::Op::kMatches && std::ranges::count(filter.values, "") > 0;
}

bool Matcher::Passes(const StoredNode& stored) {
  return std::ranges::all_of(conditions_, [&](const Condition& condition) {
    return Holds(condition, stored) != condition.filter->negated;
  });
}

bool Covers(const Query& query, const Path& path) {
  if (query.anchor.empty() || !path.IsWithin(query.anchor)) return false;
  const std::string_view below = std::string_view(path.str()).substr(query.anchor.str().size());
  switch (query.scope) {
    case Scope::kExact:
      return below.empty();
    case Scope::kChildren:
      return below.rfind('/') == 0;
    case Scope::kDescendants:
      return !below.empty();
    case Scope::kSubtree:
      return true;
  }
  return false;
}

bool Matches(const Query& query, const StoredNode& stored) {
  return Covers(query, stored.node.path) && Matcher(query.filters).Passes(stored);
}

}  // namespace weft::mesh
