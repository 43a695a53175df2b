#include "sync/schedule.h"

#include <fmt/format.h>

#include <set>

#include "sync/classify.h"
#include "sync/path_view.h"

namespace weft::sync {
namespace {

// Calls `visit` with the path, and with what is left as each leading segment goes.
void ForEachSuffix(std::string_view path, auto visit) {
  for (std::size_t start = 0; visit(path.substr(start)), (start = path.find('/', start) + 1) != 0;) {
  }
}

}  // namespace

Schedule::Schedule(std::span<Entry> entries, const mesh::BuiltinTypes& builtin) : builtin_(builtin) {
  std::vector<PlanNode> nodes;
  nodes.reserve(entries.size());
  for (Entry& entry : entries) {
    if (entry.verdict != Verdict::kWrite) continue;
    if (entry.path().IsRoot()) {
      roots_.push_back({&entry});
      root_paths_.insert(entry.path());
      if (NeedsType(entry)) staged_root_types_[entry.node.type] = nullptr;
    } else {
      staged_.push_back(&entry);
      nodes.push_back({entry.path().str(), entry.node.type.str(), entry.defines_type});
    }
  }
  plan_ = MakePlan(nodes);
  if (staged_root_types_.empty()) return;
  for (const Entry* entry : staged_) {
    const auto type = staged_root_types_.find(entry->path());
    if (type != staged_root_types_.end()) type->second = entry;
  }
  std::erase_if(staged_root_types_, [](const auto& type) { return type.second == nullptr; });
}

bool Schedule::NeedsType(const Entry& entry) const {
  return !builtin_.Contains(entry.node.type) && entry.node.type != entry.path();
}

std::vector<mesh::Path> Schedule::TypesToProbe() const {
  std::set<mesh::Path> types;
  const auto consider = [&](const Entry& entry) {
    if (NeedsType(entry) && !IsPlannedRoot(entry.node.type)) types.insert(entry.node.type);
  };
  for (Plan::Index i = 0; i < staged_.size(); ++i) {
    if (!plan_.TypeIsAhead(i)) consider(*staged_[i]);
  }
  for (const Root& root : roots_) {
    if (!staged_root_types_.contains(root.entry->node.type)) consider(*root.entry);
  }
  return {types.begin(), types.end()};
}

void Schedule::Block(const std::unordered_set<mesh::Path>& stored_types, OpenItems& items,
                     std::vector<std::string>& warnings) {
  const auto is_there = [&](const Entry& entry) {
    return !NeedsType(entry) || stored_types.contains(entry.node.type);
  };
  const auto block = [&](Entry& entry) {
    entry.verdict = Verdict::kBlocked;
    items.Add({.kind = OpenItem::Kind::kBlocked,
               .path = entry.path(),
               .file = Printable(entry.file.name),
               .type = entry.node.type});
  };
  const auto warn = [&](const Entry& entry) {
    warnings.push_back(fmt::format("{} is updated, though its type {} does not exist", entry.path().str(),
                                   entry.node.type.str()));
  };
  const auto lands = [](const Entry* type) { return type->verdict == Verdict::kWrite; };

  std::vector<Plan::Index> stored_without_type;
  for (const Plan::Index i : plan_.order) {
    Entry& entry = *staged_[i];
    if (plan_.TypeIsAhead(i) && lands(staged_[plan_.type_of[i]])) continue;
    if (is_there(entry) || IsPlannedRoot(entry.node.type)) continue;
    if (entry.stored) {
      stored_without_type.push_back(i);
    } else {
      block(entry);
    }
  }
  for (const Plan::Index i : stored_without_type) {
    if (plan_.type_of[i] == Plan::kNone || !lands(staged_[plan_.type_of[i]])) warn(*staged_[i]);
  }

  for (Root& root : roots_) {
    Entry& entry = *root.entry;
    root.early = is_there(entry);
    const auto staged = staged_root_types_.find(entry.node.type);
    if (root.early || IsPlannedRoot(entry.node.type)) continue;
    if (staged != staged_root_types_.end() && lands(staged->second)) continue;
    // A Space may only ever have stood in for the root that its file describes.
    if (entry.stored && entry.stored->node.type != kSpaceType) {
      warn(entry);
    } else {
      block(entry);
      entry.node.type = kSpaceType;
    }
  }
}

std::map<mesh::Path, mesh::Path> FindMisplacedTypes(std::span<const Entry> entries, const OpenItems& items) {
  PathViewSet missing;
  PathViewMap<std::string_view> by_suffix;
  for (const OpenItem& item : items.Of(OpenItem::Kind::kBlocked)) {
    if (!missing.insert(item.type.str()).second) continue;
    ForEachSuffix(item.type.str(), [&](auto suffix) { by_suffix.try_emplace(suffix, item.type.str()); });
  }
  std::map<mesh::Path, mesh::Path> found;
  if (missing.empty()) return found;
  for (const Entry& entry : entries) {
    const std::string_view path = entry.path().str();
    if (!entry.defines_type || missing.contains(path)) continue;
    // The source adds a prefix that the type's name lacks, leaves one out, or has another.
    ForEachSuffix(path, [&](auto suffix) {
      if (missing.contains(suffix)) found.insert_or_assign(mesh::Path::Trusted(suffix), entry.path());
    });
    for (const auto name : {path, path.substr(path.find('/') + 1)}) {
      const auto type = by_suffix.find(name);
      if (type != by_suffix.end()) found.try_emplace(mesh::Path::Trusted(type->second), entry.path());
    }
  }
  return found;
}

}  // namespace weft::sync
