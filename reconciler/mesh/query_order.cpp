#include "mesh/query_order.h"

#include <algorithm>

#include "base/base64.h"

namespace weft::mesh {
namespace {

std::string Transliterated(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t i = 0; i < from.size(); ++i) std::ranges::replace(text, from[i], to[i]);
  return text;
}

Rank MakeRank(Rank::Kind kind, std::string_view text, Path path) {
  text = text.substr(0, kSortedTextBytes);
  return {kind, kind == Rank::Kind::kNumber ? NumberIn(text).value_or(0) : 0, std::string(text),
          std::move(path)};
}

}  // namespace

Rank RowOrder::RankOf(const StoredNode& stored) {
  Rank rank{.path = stored.node.path};
  if (IsPathOrder()) return rank;
  reader_.Any(stored, query_.sort, [&](const FieldValue& value) {
    if (value.kind == FieldValue::Kind::kObject) return false;
    const auto kind = value.kind == FieldValue::Kind::kNumber ? Rank::Kind::kNumber : Rank::Kind::kText;
    rank = MakeRank(kind, value.text, std::move(rank.path));
    return true;
  });
  return rank;
}

bool RowOrder::Before(const Rank& a, const Rank& b) const {
  std::partial_ordering order = a.kind <=> b.kind;
  if (order != 0 && std::max(a.kind, b.kind) == Rank::Kind::kAbsent) return order < 0;
  if (order == 0) order = a.number <=> b.number;
  if (order == 0 && a.kind == Rank::Kind::kText) order = CompareIgnoringCase(a.text, b.text);
  if (order == 0) return a.path < b.path;
  return query_.descending ? order > 0 : order < 0;
}

std::string RowOrder::TokenPrefix() const {
  return FoldCase(NameOf(query_.sort.name)) + FoldCase(Join(query_.sort.keys, ".")) +
         (query_.descending ? '-' : '+');
}

std::string RowOrder::Token(const Rank& last) const {
  const std::string plain =
      TokenPrefix() + std::to_underlying(last.kind) + last.path.str() + '\n' + last.text;
  return Transliterated(EncodeBase64(plain), "+/=", "-_.");
}

Result<std::optional<Rank>> RowOrder::Start() const {
  if (query_.continue_token.empty()) return std::nullopt;
  const auto refusal =
      Fail(kInvalidQuery, "the continue token is damaged, or is from a query with another sort");
  const std::string plain = DecodeBase64(Transliterated(query_.continue_token, "-_.", "+/=")).value_or("");
  const std::string prefix = TokenPrefix();
  if (!plain.starts_with(prefix)) return refusal;
  std::string_view rest = std::string_view(plain).substr(prefix.size());
  if (!rest.contains('\n')) return refusal;
  const auto kind = static_cast<Rank::Kind>(rest.front());
  if (kind < Rank::Kind::kNumber || kind > Rank::Kind::kAbsent) return refusal;
  auto path = Path::Parse(TakeLine(rest).substr(1));
  if (!path) return refusal;
  return MakeRank(kind, rest, std::move(*path));
}

}  // namespace weft::mesh
