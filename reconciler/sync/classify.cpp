#include "sync/classify.h"

#include <fmt/format.h>

#include <unordered_set>

#include "mesh/access_rule.h"
#include "sync/subtrees.h"

namespace weft::sync {
namespace {

class Classifier {
 public:
  Classifier(const Circumstances& given, OpenItems& items) : given_(given), items_(items) {
    for (const mesh::Path& rule : given.broken_rules) sealed_.Add(mesh::AccessScope(rule).value_or(rule));
  }

  Verdict Judge(Entry& entry) {
    if (entry.says == Says::kNothing && HasStoppedBeingANode(entry)) {
      entry.says = Says::kInvalid;
      items_.Add(OpenItem::Invalid(
          entry.path(), entry.stored->origin->file,
          {kNoLongerANode,
           fmt::format("it gave the node {} and no longer reads as a node; check its nodeType",
                       entry.path().str())}));
    }
    if (entry.path().IsRoot() && !IsLinked(entry)) SupplyRoot(entry);

    const bool imported = entry.stored && entry.stored->origin;
    if (given_.claims.Cover(entry.path()) && !(IsRule(entry) && (imported || entry.says != Says::kNothing))) {
      if (entry.says == Says::kNothing && !imported) return Verdict::kLeave;
      Note(OpenItem::Kind::kClaimed, entry, "a claim has taken it out of sync");
      return entry.says == Says::kNothing ? Verdict::kKeep : Verdict::kLeave;
    }
    if (entry.says == Says::kNode) return JudgeGiven(entry);
    return entry.says == Says::kNothing && entry.stored ? JudgeDropped(entry) : Verdict::kLeave;
  }

 private:
  static bool IsRule(const Entry& entry) { return mesh::AccessScope(entry.path()).has_value(); }

  [[nodiscard]] bool HasStoppedBeingANode(const Entry& entry) const {
    return entry.stored && entry.stored->origin && given_.plain_files.contains(entry.stored->origin->file);
  }

  [[nodiscard]] bool IsLinked(const Entry& entry) const {
    return entry.stored && entry.stored->origin && given_.census.IsLinked(entry.stored->origin->file);
  }

  [[nodiscard]] bool Preserves() const { return given_.spec.live_edits == resource::LiveEdits::kPreserve; }

  void SupplyRoot(Entry& entry) const {
    if (entry.says == Says::kNode || (entry.says == Says::kInvalid && entry.stored)) return;
    const auto partition = given_.partitions.find(entry.path());
    if (partition == given_.partitions.end() || partition->second.nodes == 0) return;
    entry.node = {.path = partition->first, .type = kSpaceType, .name = partition->first.str()};
    entry.file = {};
    entry.says = Says::kNode;
  }

  Verdict JudgeGiven(const Entry& entry) {
    if (!entry.stored) {
      if (!sealed_.Cover(entry.path())) return Verdict::kWrite;
      Note(OpenItem::Kind::kWithheld, entry, "it is not created while an access rule above it is invalid");
      return Verdict::kLeave;
    }
    const bool live = entry.stored->edited || !entry.stored->origin;
    if (!live || !Preserves() || IsRule(entry) || mesh::SaysTheSame(entry.node, entry.stored->node)) {
      return Verdict::kWrite;
    }
    Note(OpenItem::Kind::kPreserved, entry,
         fmt::format("{} through the API by {}, and the source says something else",
                     entry.stored->origin ? "edited" : "created", Printable(entry.stored->last_modified_by)));
    return Verdict::kLeave;
  }

  Verdict JudgeDropped(const Entry& entry) {
    if (!entry.stored->origin) {
      return FullReplaceTakes(given_.spec, given_.layout, entry.path()) ? Verdict::kDrop : Verdict::kLeave;
    }
    if (entry.stored->edited && Preserves() && !IsRule(entry)) {
      Note(OpenItem::Kind::kPreserved, entry,
           fmt::format("edited through the API by {}, and the source no longer has it",
                       Printable(entry.stored->last_modified_by)));
      return Verdict::kKeep;
    }
    if (given_.spec.sync_mode == resource::SyncMode::kUpsertOnly) return Verdict::kLeave;
    if (!IsLinked(entry)) return Verdict::kDrop;
    Note(OpenItem::Kind::kPruneHeld, entry,
         "its file has become a link or part of a submodule, which is not followed", kBecameLink.name());
    return Verdict::kKeep;
  }

  void Note(OpenItem::Kind kind, const Entry& entry, std::string message, std::string_view reason = {}) {
    items_.Add({.kind = kind,
                .path = entry.stored ? entry.stored->node.path : entry.path(),
                .file = Printable(entry.file.name),
                .reason = std::string(reason),
                .message = std::move(message)});
  }

  const Circumstances& given_;
  OpenItems& items_;
  Subtrees sealed_;  // Whoever could read a new node here might be the wrong people.
};

}  // namespace

void Classify(std::span<Entry> entries, const Circumstances& circumstances, OpenItems& items) {
  Classifier classifier(circumstances, items);
  for (Entry& entry : entries) entry.verdict = classifier.Judge(entry);
}

bool FullReplaceTakes(const resource::SyncSourceSpec& spec, const source::Layout& layout,
                      const mesh::Path& path) {
  return spec.sync_mode == resource::SyncMode::kFullReplace && !path.IsSatellite() && !layout.Ignores(path);
}

}  // namespace weft::sync
