#include "sync/survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "mesh/records.h"
#include "sync/claims.h"
#include "sync/classify.h"
#include "sync/listing.h"
#include "sync/path_view.h"

namespace weft::sync {
namespace {

class Surveyor {
 public:
  Surveyor(mesh::Snapshot& snapshot, source::Tree& tree, const source::Layout& layout, const Request& request,
           const SourceState& state, const Stirrings& stirrings)
      : snapshot_(snapshot),
        tree_(tree),
        layout_(layout),
        request_(request),
        state_(state),
        stirrings_(stirrings),
        shelves_(snapshot, request.source) {}

  // Nullopt when it turns out that everything has to be compared.
  Result<std::optional<Survey>> OfDifference(source::Difference difference) && {
    survey_.census = state_.census;
    survey_.imported = state_.owned;
    std::set<mesh::Path> scope;
    std::vector<std::string> item_keys;

    // What the old files said is read again, so that nothing has to be stored for each file.
    Listing removed = PlaceFiles(std::move(difference.removed), layout_, survey_.census, -1);
    if (const auto read = ReadAndCount(removed.entries, -1); !read) return Fail(read);
    for (const OpenItem& item : removed.misplaced) item_keys.push_back(item.Key());
    Listing added = PlaceFiles(std::move(difference.added), layout_, survey_.census, 1);
    if (const auto taken = Take(std::move(added)); !taken) return Fail(taken);
    for (const auto* changed : {&removed.entries, &survey_.entries}) {
      for (const Entry& entry : *changed) scope.insert(entry.path());
    }

    scope.merge(RootsToRevisit());
    if (const auto widened = WidenScope(scope, shelves_, state_, stirrings_); !widened) return Fail(widened);
    if (const auto read = ReadUnchangedFiles(scope); !read) return Fail(read);
    for (const mesh::Path& path : scope) item_keys.push_back(path.Folded());
    for (const auto kind : kItemKinds) {
      if (state_.items[kind].count == 0) continue;
      if (const auto got = shelves_.Collect(kind, item_keys, survey_.old_items); !got) return Fail(got);
    }

    if (const auto finished = Finish({scope.begin(), scope.end()}); !finished) return Fail(finished);
    for (const auto& [partition, tenure] : survey_.tenures) {
      const bool owned = tenure.kind == Tenure::Kind::kOwned;
      if (tenure.kind == Tenure::Kind::kInherited || owned != state_.owned.contains(partition))
        return std::nullopt;
    }
    return std::move(survey_);
  }

  Result<Survey> OfEverything(bool same_rules) && {
    auto files = tree_.List({}, request_.stop);
    if (!files) return Fail(files);
    auto items = shelves_.All();
    if (!items) return Fail(items);
    survey_.old_items = std::move(*items);

    Listing listing = PlaceFiles(std::move(*files), layout_, survey_.census, 1);
    auto others = CompareWithStore(listing.entries, same_rules);
    if (!others) return Fail(others);
    if (const auto taken = Take(std::move(listing)); !taken) return Fail(taken);
    std::set<mesh::Path> partitions;
    for (const auto& [root, nodes] : state_.owned) partitions.insert(root);
    for (const auto& [root, counts] : survey_.partitions) {
      partitions.insert(root);
      if (!settled_roots_.contains(root)) others->push_back(root);
    }
    if (const auto finished = Finish(*others, std::move(partitions)); !finished) return Fail(finished);
    return std::move(survey_);
  }

 private:
  Result<Findings> ReadAndCount(std::span<Entry> entries, int count) {
    auto findings = ReadFiles(tree_, entries, request_);
    if (!findings) return findings;
    for (const Entry& entry : entries) survey_.census.CountPlaced(entry.path(), entry.says, count);
    return findings;
  }

  Result<> Take(Listing listing) {
    auto findings = ReadAndCount(listing.entries, 1);
    if (!findings) return Fail(findings);
    survey_.entries = std::move(listing.entries);
    survey_.findings = std::move(*findings);
    survey_.partitions = survey_.census.Partitions();
    std::ranges::move(listing.misplaced, std::back_inserter(survey_.findings.invalid));
    return {};
  }

  // A root comes and goes with its partition's nodes, and is spelt as their folder is.
  [[nodiscard]] std::set<mesh::Path> RootsToRevisit() const {
    const auto spelling = [](const auto& partitions, const mesh::Path& root) {
      const auto found = partitions.find(root);
      return found == partitions.end() || found->second.nodes == 0 ? std::string() : found->first.str();
    };
    const auto before = state_.census.Partitions();
    const auto& after = survey_.partitions;
    std::set<mesh::Path> roots;
    for (const auto& [root, files] : after) {
      if (spelling(before, root) != spelling(after, root)) roots.insert(root);
    }
    for (const auto& [root, nodes] : state_.owned) {
      if (spelling(after, root).empty()) roots.insert(root);
    }
    return roots;
  }

  // Open items have files that the diff does not name, and a changed file may have a rival for its path.
  Result<> ReadUnchangedFiles(const std::set<mesh::Path>& scope) {
    auto entries = ListFilesOf(scope, tree_, layout_, request_.stop);
    if (!entries) return Fail(entries);
    std::unordered_set<std::string_view> changed;
    for (const Entry& entry : survey_.entries) changed.insert(entry.file.name);
    std::erase_if(*entries, [&](const Entry& entry) { return changed.contains(entry.file.name); });

    auto findings = ReadFiles(tree_, *entries, request_);
    if (!findings) return Fail(findings);
    std::ranges::move(findings->invalid, std::back_inserter(survey_.findings.invalid));
    const auto middle = std::ssize(survey_.entries);
    std::ranges::move(*entries, std::back_inserter(survey_.entries));
    std::ranges::inplace_merge(survey_.entries, survey_.entries.begin() + middle, {},
                               [](const Entry& entry) -> const std::string& { return entry.file.name; });
    return {};
  }

  // Takes out the entries that the store already holds from the same blob, and gives the stored paths that
  // may have to be pruned or kept.
  Result<std::vector<mesh::Path>> CompareWithStore(std::vector<Entry>& entries, bool same_rules) {
    const auto claims = Claims::Read(snapshot_);
    if (!claims) return Fail(claims);
    PathViewSet partitions;
    for (const Entry& entry : entries) partitions.insert(PartitionOf(entry.path().str()));
    for (const auto& [root, nodes] : state_.owned) partitions.insert(root.str());

    PathViewMap<Entry*> only_file;  // Null where two files give the path.
    if (same_rules) {
      only_file.reserve(entries.size());
      for (Entry& entry : entries) {
        if (const auto [at, first] = only_file.try_emplace(entry.path().str(), &entry); !first)
          at->second = nullptr;
      }
    }
    std::vector<mesh::Path> others;
    const auto compare = [&](mesh::StoredNode& stored) {
      const mesh::Path& path = stored.node.path;
      if (stored.origin) ++survey_.imported[path.Partition()];
      const auto file = only_file.find(path.str());
      if (file != only_file.end() && file->second && IsSettled(*file->second, stored) &&
          !claims->Cover(path)) {
        file->second->says = Says::kNode;
      } else if (stored.origin || FullReplaceTakes(request_.spec, layout_, path)) {
        others.push_back(std::move(stored.node.path));
      }
      return !request_.stop.stop_requested();
    };
    for (const auto root : partitions) {
      const mesh::Range range{.anchor = mesh::Path::Trusted(root), .detail = mesh::Detail::kWithoutContent};
      if (const auto scanned = mesh::ForEachNode(snapshot_, range, compare); !scanned) return Fail(scanned);
    }
    if (const auto going = CheckNotStopped(request_.stop); !going) return Fail(going);

    survey_.settled = std::erase_if(entries, [&](const Entry& entry) {
      if (entry.says != Says::kNode) return false;
      survey_.census.CountPlaced(entry.path(), Says::kNode, 1);
      if (entry.path().IsRoot()) settled_roots_.insert(entry.path());
      return true;
    });
    return others;
  }

  [[nodiscard]] bool IsSettled(const Entry& entry, const mesh::StoredNode& stored) const {
    const auto& origin = stored.origin;
    return origin && !stored.edited && origin->blob == entry.file.blob && origin->file == entry.file.name &&
           origin->owner == request_.source && std::ranges::none_of(kItemKinds, [&](auto kind) {
             return survey_.old_items.Find(kind, entry.path());
           });
  }

  // Leaves one entry for each path, `others` included, and finds out who owns their partitions and these.
  Result<> Finish(const std::vector<mesh::Path>& others, std::set<mesh::Path> partitions = {}) {
    MergeByPath(survey_.entries, others, survey_.findings.invalid, survey_.plain_files);
    PathViewSet names;
    for (const Entry& entry : survey_.entries) names.insert(PartitionOf(entry.path().str()));
    for (const auto name : names) partitions.insert(mesh::Path::Trusted(name));
    auto tenures = ReadTenures(snapshot_, request_.source, partitions, survey_.partitions);
    if (!tenures) return Fail(tenures);
    survey_.tenures = std::move(*tenures);
    return {};
  }

  mesh::Snapshot& snapshot_;
  source::Tree& tree_;
  const source::Layout& layout_;
  const Request& request_;
  const SourceState& state_;
  const Stirrings& stirrings_;
  ItemShelves shelves_;
  std::set<mesh::Path> settled_roots_;
  Survey survey_;
};

// Following a diff reads the old files too, so past some size comparing blob ids is cheaper. And only the
// whole listing refuses a source that has grown past its limit.
bool IsWorthFollowing(const source::Difference& difference, const SourceState& state,
                      const Request& request) {
  return std::ssize(difference.removed) <= std::max<std::int64_t>(1000, state.Nodes() / 8) &&
         state.census.FileCount() + difference.added.size() <= request.max_files + difference.removed.size();
}

}  // namespace

Result<Survey> TakeSurvey(mesh::Snapshot& snapshot, source::Tree& tree, const source::Layout& layout,
                          const Request& request, const SourceState& state, const Stirrings& stirrings) {
  const auto surveyor = [&] { return Surveyor(snapshot, tree, layout, request, state, stirrings); };
  const bool same_rules = state.rules == RulesOf(request);
  if (same_rules && !stirrings.compare_everything) {
    auto difference = tree.Since(state.baseline, request.stop);
    if (!difference) return Fail(difference);
    if (*difference && IsWorthFollowing(**difference, state, request)) {
      auto survey = surveyor().OfDifference(std::move(**difference));
      if (!survey) return Fail(survey);
      if (*survey) return std::move(**survey);
    }
  }
  return surveyor().OfEverything(same_rules);
}

}  // namespace weft::sync
