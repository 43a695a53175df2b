#include <algorithm>

#include "mesh/query.h"
#include "mesh/query_match.h"
#include "mesh/query_order.h"
#include "mesh/records.h"

namespace weft::mesh {
namespace {

constexpr std::size_t kMostRowsPerScan = 1024;

bool IsContentField(const FieldRef& field) { return field.name == FieldRef::Name::kContent; }

// The type that a filter demands of every row, so that the store can go straight to those.
std::optional<Path> DemandedType(const Query& query) {
  for (const Filter& filter : query.filters) {
    if (filter.field.name != FieldRef::Name::kNodeType || filter.negated ||
        filter.op != Filter::Op::kMatches || filter.values.size() != 1) {
      continue;
    }
    const Pattern pattern(filter.values.front());
    if (!pattern.Literal()) continue;
    if (auto type = Path::Parse(*pattern.Literal())) return std::move(*type);
  }
  return std::nullopt;
}

std::size_t BytesOf(const Node& node) {
  return node.content.size() + node.name.size() + node.description.size() + node.category.size() +
         node.icon.size();
}

// Finds a query's rows in its order. It holds one scan's nodes, and for a sort, the ranks of the rows wanted.
class QueryRun {
 public:
  using Visit = std::function<bool(StoredNode&)>;

  QueryRun(Snapshot& snapshot, const Query& query, const Visibility& visible)
      : snapshot_(snapshot), query_(query), visible_(visible), matcher_(query.filters), order_(query) {}

  // Gives at most `limit` rows, until `visit` answers false.
  Result<> Run(std::size_t limit, const Visit& visit) {
    if (query_.anchor.empty()) return Fail(kUnanchoredQuery, "a query needs path: or namespace:");
    const auto start = order_.Start();
    if (!start) return Fail(start);
    if (!order_.IsPathOrder()) return RunSorted(*start, limit, visit);
    return Scan(*start ? (*start)->path : Path(), ShowsContent(), limit,
                [&](StoredNode& stored) { return visit(stored) && --limit > 0; });
  }

  std::string TokenAfter(const StoredNode& last) { return order_.Token(order_.RankOf(last)); }

 private:
  [[nodiscard]] bool ShowsContent() const {
    return query_.select.empty() || std::ranges::any_of(query_.select, IsContentField);
  }

  Result<bool> Accepts(StoredNode& stored) {
    if (visible_) {
      if (auto may = visible_(stored.node.path); !may || !*may) return may;
    }
    if (stored.node.content == kLargeContent) {
      auto whole = GetNode(snapshot_, stored.node.path);
      if (!whole) return Fail(whole);
      if (!*whole) return false;
      stored = std::move(**whole);
    }
    return matcher_.Passes(stored);
  }

  // The rows in path order. The first scan asks for the `expected` number, and later ones for more.
  Result<> Scan(Path after, bool with_content, std::size_t expected, const Visit& visit) {
    with_content = with_content || std::ranges::any_of(query_.filters, IsContentField, &Filter::field);
    Range range{.anchor = query_.anchor,
                .scope = query_.scope,
                .after = std::move(after),
                .type = DemandedType(query_),
                .limit = std::min(expected, kMostRowsPerScan),
                .detail = with_content ? Detail::kSmallContent : Detail::kWithoutContent};
    if (query_.scope == Scope::kExact && with_content) range.detail = Detail::kWhole;
    while (true) {
      auto nodes = snapshot_.Scan(range);
      if (!nodes) return Fail(nodes);
      if (!nodes->empty()) range.after = nodes->back().node.path;
      for (StoredNode& stored : *nodes) {
        const auto accepted = Accepts(stored);
        if (!accepted) return Fail(accepted);
        if (*accepted && !visit(stored)) return {};
      }
      if (nodes->size() < range.limit) return {};
      range.limit = std::min(range.limit * 2, kMostRowsPerScan);
    }
  }

  Result<std::vector<Rank>> FirstRanks(const std::optional<Rank>& start, std::size_t limit) {
    const auto before = [&](const Rank& a, const Rank& b) { return order_.Before(a, b); };
    std::vector<Rank> heap;
    const auto scanned = Scan({}, IsContentField(query_.sort), kMostRowsPerScan, [&](StoredNode& stored) {
      Rank rank = order_.RankOf(stored);
      if ((start && !before(*start, rank)) || (heap.size() == limit && before(heap.front(), rank)))
        return true;
      heap.push_back(std::move(rank));
      std::ranges::push_heap(heap, before);
      if (heap.size() > limit) {
        std::ranges::pop_heap(heap, before);
        heap.pop_back();
      }
      return true;
    });
    if (!scanned) return Fail(scanned);
    std::ranges::sort_heap(heap, before);
    return heap;
  }

  Result<> RunSorted(const std::optional<Rank>& start, std::size_t limit, const Visit& visit) {
    constexpr std::size_t kRowsPerGet = 16;  // Each may be as large as a node can be.
    const auto ranks = FirstRanks(start, limit);
    if (!ranks) return Fail(ranks);
    for (auto rank = ranks->begin(); rank != ranks->end();) {
      std::vector<Path> paths;
      for (; rank != ranks->end() && paths.size() < kRowsPerGet; ++rank) paths.push_back(rank->path);
      auto nodes = snapshot_.Get(paths);
      if (!nodes) return Fail(nodes);
      for (auto& stored : *nodes) {
        if (stored && !visit(*stored)) return {};
      }
    }
    return {};
  }

  Snapshot& snapshot_;
  const Query& query_;
  const Visibility& visible_;
  Matcher matcher_;
  RowOrder order_;
};

}  // namespace

Result<Page> RunQuery(Snapshot& snapshot, const Query& query, const Visibility& visible) {
  const std::size_t rows = std::clamp<std::size_t>(query.limit.value_or(kDefaultPageRows), 1, kMaxPageRows);
  QueryRun run(snapshot, query, visible);
  Page page;
  std::size_t bytes = 0;
  // One row more than fits shows that this page is not the last.
  const auto ran = run.Run(rows + 1, [&](StoredNode& stored) {
    if (page.items.size() == rows || bytes >= kMaxPageBytes) {
      page.continue_token = run.TokenAfter(page.items.back());
      return false;
    }
    bytes += BytesOf(stored.node);
    page.items.push_back(std::move(stored));
    return true;
  });
  if (!ran) return Fail(ran);
  return page;
}

Result<> ForEachMatch(Snapshot& snapshot, const Query& query, const std::function<bool(StoredNode&)>& visit) {
  return QueryRun(snapshot, query, {})
      .Run(std::max<std::size_t>(query.limit.value_or(kAllRecords), 1), visit);
}

}  // namespace weft::mesh
