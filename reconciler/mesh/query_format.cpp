#include "mesh/query.h"
#include "mesh/query_pattern.h"
#include "mesh/query_syntax.h"

namespace weft::mesh {
namespace {

std::string FormatField(const FieldRef& field) {
  std::string text(NameOf(field.name));
  for (const std::string& key : field.keys) text += '.' + QuotePattern(Pattern::Escape(key), ".,:-");
  return text;
}

std::string FormatFilter(const Filter& filter) {
  std::vector<std::string> values;
  for (const std::string& value : filter.values) {
    values.push_back(QuotePattern(filter.op == Filter::Op::kMatches ? value : Pattern::Escape(value)));
  }
  return (filter.negated ? "-" : "") + FormatField(filter.field) + ':' +
         std::string(kOperatorSigns.at(std::to_underlying(filter.op))) + Join(values, "|");
}

}  // namespace

std::string FormatQuery(const Query& query) {
  const bool by_namespace = query.scope == Scope::kChildren || query.scope == Scope::kDescendants;
  std::string text =
      (by_namespace ? "namespace:" : "path:") + QuotePattern(Pattern::Escape(query.anchor.str()));
  if (query.scope == Scope::kDescendants || query.scope == Scope::kSubtree) {
    text += " scope:" + std::string(NameOf(query.scope));
  }
  for (const Filter& filter : query.filters) text += ' ' + FormatFilter(filter);
  for (const FieldRef& field : query.select) {
    text += (&field == &query.select.front() ? " select:" : ",") + FormatField(field);
  }
  if (query.sort.name != FieldRef::Name::kPath || query.descending) {
    text += " sort:" + FormatField(query.sort) + (query.descending ? "-desc" : "");
  }
  if (query.limit) text += " limit:" + std::to_string(*query.limit);
  return text;
}

}  // namespace weft::mesh
