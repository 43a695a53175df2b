#include <fmt/format.h>

#include <charconv>
#include <set>

#include "base/time_text.h"
#include "mesh/query.h"
#include "mesh/query_fields.h"
#include "mesh/query_pattern.h"
#include "mesh/query_syntax.h"

namespace weft::mesh {
namespace {

constexpr std::size_t kMaxQueryBytes = 8192;
constexpr std::size_t kMaxQueryTerms = 32;
constexpr std::size_t kMaxQueryValues = 256;  // Alternatives and selected fields, all together.

std::unexpected<Error> BadQuery(std::string message) { return Fail(kInvalidQuery, std::move(message)); }

Result<FieldRef> ParseFieldRef(std::string_view text) {
  const auto parts = SplitUnquoted(text, ".");
  if (!parts) return Fail(parts);
  const auto name = FromName<FieldRef::Name>(UnquoteText(parts->front()));
  if (!name) {
    return BadQuery(
        fmt::format("{} is not a field. The fields are {}, and content.KEY for a place inside content",
                    Quoted(text), Join(AllNames<FieldRef::Name>(), ", ")));
  }
  FieldRef field{*name};
  for (const std::string_view key : std::span(*parts).subspan(1)) {
    if (*name != FieldRef::Name::kContent) return BadQuery("only content has keys inside it");
    if (key.empty()) return BadQuery("a key is missing after a dot");
    field.keys.push_back(UnquoteText(key));
  }
  return field;
}

Filter::Op TakeOperator(std::string_view& text) {
  for (std::size_t op = kOperatorSigns.size() - 1; op > 0; --op) {
    if (!text.starts_with(kOperatorSigns[op])) continue;
    text.remove_prefix(kOperatorSigns[op].size());
    return static_cast<Filter::Op>(op);
  }
  return Filter::Op::kMatches;
}

// A value that the field could never have is a mistake, which zero rows would hide.
Result<std::string> ParseFilterValue(const Filter& filter, std::string_view part) {
  using Name = FieldRef::Name;
  if (part.empty()) return BadQuery("a value is missing; \"\" matches an absent field");
  if (part.starts_with("“") || part.starts_with("„")) return BadQuery("use straight quotes");
  const bool matches = filter.op == Filter::Op::kMatches;
  std::string value = matches ? UnquotePattern(part) : UnquoteText(part);
  if (matches && (value.empty() || !Pattern(value).Literal())) return value;

  const Name name = filter.field.name;
  if ((name == Name::kOrder || name == Name::kVersion) && !NumberIn(value)) {
    return BadQuery(Quoted(value) + " is not a number");
  }
  if (name != Name::kLastModified) return value;
  const bool date = value.size() == std::string_view("2027-01-02").size();
  const auto time = ParseTime(date ? value + "T00:00:00Z" : value);
  if (!time) return BadQuery(Quoted(value) + " is not like 2027-01-02 or 2027-01-02T12:00:00Z");
  return date && matches ? value + '*' : FormatMicroTime(*time);
}

// The one path that a filter names, if it can anchor the query.
std::optional<std::string> AnchorOf(const Filter& filter) {
  if (filter.field.name != FieldRef::Name::kPath && filter.field.name != FieldRef::Name::kNamespace) {
    return std::nullopt;
  }
  if (filter.negated || filter.op != Filter::Op::kMatches || filter.values.size() != 1) return std::nullopt;
  const Pattern pattern(filter.values.front());
  if (!pattern.Literal()) return std::nullopt;
  std::string_view path = *pattern.Literal();
  if (path.starts_with('/')) path.remove_prefix(1);
  if (path.ends_with('/')) path.remove_suffix(1);
  return path.empty() ? std::nullopt : std::optional(std::string(path));
}

class QueryBuilder {
 public:
  Result<> AddTerm(std::string_view term) {
    const auto parts = SplitUnquoted(term, ":");
    if (!parts) return Fail(parts);
    if (parts->size() == 1) return BadQuery("a term is KEY:VALUE, and a value with spaces needs quotes");
    const std::string key = FoldCase(parts->front());
    const std::string_view value = term.substr(key.size() + 1);
    if (key != "scope" && key != "select" && key != "sort" && key != "limit")
      return AddFilter(parts->front(), value);
    if (!given_.insert(key).second) return BadQuery(key + ": is given twice");
    if (key == "scope") return SetScope(UnquoteText(value));
    if (key == "limit") return SetLimit(UnquoteText(value));
    return key == "sort" ? SetSort(value) : SetSelect(value);
  }

  Result<Query> Finish() && {
    if (query_.anchor.empty()) {
      return Fail(
          kUnanchoredQuery,
          "a query needs path: or namespace: with one whole path, as in `namespace:Shop scope:descendants`");
    }
    if (scope_) query_.scope = *scope_;
    return std::move(query_);
  }

 private:
  Result<std::vector<std::string_view>> Values(std::string_view text, std::string_view separator) {
    auto parts = SplitUnquoted(text, separator);
    if (parts && (values_ += parts->size()) > kMaxQueryValues) {
      return BadQuery(fmt::format("a query has at most {} values", kMaxQueryValues));
    }
    return parts;
  }

  Result<> AddFilter(std::string_view key, std::string_view text) {
    const bool negated = key.starts_with('-');
    auto field = ParseFieldRef(key.substr(negated ? 1 : 0));
    if (!field) return Fail(field);
    Filter filter{.field = std::move(*field), .op = TakeOperator(text), .negated = negated};
    const auto parts = Values(text, "|");
    if (!parts) return Fail(parts);
    for (const std::string_view part : *parts) {
      if (part.starts_with('<') || part.starts_with('>') || part.starts_with('=')) {
        return BadQuery(
            "a term has one of <, <=, > and >=, straight after its colon; quote a value that starts so");
      }
      auto value = ParseFilterValue(filter, part);
      if (!value) return Fail(value);
      filter.values.push_back(std::move(*value));
    }

    const auto anchor = query_.anchor.empty() ? AnchorOf(filter) : std::nullopt;
    if (!anchor) {
      query_.filters.push_back(std::move(filter));
      return {};
    }
    auto path = Path::Parse(*anchor);
    if (!path) return Fail(path);
    query_.anchor = std::move(*path);
    query_.scope = filter.field.name == FieldRef::Name::kPath ? Scope::kExact : Scope::kChildren;
    return {};
  }

  Result<> SetScope(const std::string& name) {
    scope_ = FromName<Scope>(name);
    if (!scope_) return BadQuery("the scopes are " + Join(AllNames<Scope>(), ", "));
    return {};
  }

  Result<> SetLimit(const std::string& text) {
    std::size_t limit = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), limit);
    if (error != std::errc() || end != text.data() + text.size() || limit == 0) {
      return BadQuery("the limit is a whole number from 1");
    }
    query_.limit = limit;
    return {};
  }

  Result<> SetSort(std::string_view text) {
    if (const auto parts = SplitUnquoted(text, ","); parts && parts->size() > 1) {
      return BadQuery("a query sorts by one field, and ties go by path");
    }
    const std::string folded = FoldCase(text);
    query_.descending = folded.ends_with("-desc");
    if (query_.descending || folded.ends_with("-asc")) text = text.substr(0, text.rfind('-'));
    auto field = ParseFieldRef(text);
    if (!field) return Fail(field);
    query_.sort = std::move(*field);
    return {};
  }

  Result<> SetSelect(std::string_view text) {
    const auto parts = Values(text, ",");
    if (!parts) return Fail(parts);
    for (const std::string_view part : *parts) {
      auto field = ParseFieldRef(part);
      if (!field) return Fail(field);
      query_.select.push_back(std::move(*field));
    }
    return {};
  }

  Query query_;
  std::optional<Scope> scope_;
  std::set<std::string> given_;
  std::size_t values_ = 0;
};

}  // namespace

Result<Query> ParseQuery(std::string_view text) {
  if (text.size() > kMaxQueryBytes)
    return BadQuery(fmt::format("a query has at most {} bytes", kMaxQueryBytes));
  if (!IsUtf8(text)) return BadQuery("the query is not UTF-8");
  auto terms = SplitUnquoted(text, " \t\r\n");
  if (!terms) return Fail(terms);
  std::erase(*terms, "");
  if (terms->size() > kMaxQueryTerms)
    return BadQuery(fmt::format("a query has at most {} terms", kMaxQueryTerms));
  QueryBuilder builder;
  for (const std::string_view term : *terms) {
    if (const auto added = builder.AddTerm(term); !added) {
      return BadQuery("in " + Quoted(term) + ": " + added.error().message);
    }
  }
  return std::move(builder).Finish();
}

}  // namespace weft::mesh
