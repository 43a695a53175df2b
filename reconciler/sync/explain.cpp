#include "sync/explain.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "mesh/ownership.h"
#include "mesh/records.h"
#include "source/layout.h"
#include "sync/claims.h"
#include "sync/state.h"
#include "sync/wording.h"

namespace weft::sync {
namespace {

class Explainer {
 public:
  using enum Explanation::Verdict;

  Explainer(mesh::Snapshot& snapshot, const mesh::Path& path) : snapshot_(snapshot), answer_{.path = path} {}

  Result<Explanation> Run() && {
    if (const auto read = Read(); !read) return Fail(read);
    if (stored_) {
      answer_.path = stored_->node.path;
      answer_.exists = true;
      if (stored_->origin) answer_.file = Printable(stored_->origin->file);
    }
    if (answer_.source) {
      answer_.revision = state_.baseline;
      if (!ByItem()) BySource();
    } else {
      WithoutSource();
    }
    return std::move(answer_);
  }

 private:
  Result<> Read() {
    const mesh::Path& path = answer_.path;
    auto stored = mesh::GetNode(snapshot_, path);
    if (!stored) return Fail(stored);
    stored_ = std::move(*stored);
    const auto claims = Claims::Read(snapshot_);
    if (!claims) return Fail(claims);
    claimed_ = claims->Cover(path);
    const auto owner = mesh::GetOwner(snapshot_, path.Partition());
    if (!owner) return Fail(owner);
    auto states = LoadAllStates(snapshot_);
    if (!states) return Fail(states);

    // The owner comes first. For a node that is not there, a source that was refused the partition says more.
    for (const auto& [key, state] : *states) {
      if (!stored_ && state.contested.contains(path.Partition())) contender_ = key;
    }
    if (*owner && states->contains((*owner)->source)) answer_.source = (*owner)->source;
    if (!answer_.source) answer_.source = contender_;
    if (!answer_.source) return {};
    state_ = std::move(states->at(*answer_.source));
    const std::array keys{answer_.source == contender_ ? path.Partition().Folded() : path.Folded()};
    for (const auto kind : kItemKinds) {
      if (auto got = ItemShelves(snapshot_, *answer_.source).Collect(kind, keys, items_); !got) return got;
    }
    return {};
  }

  void Say(Explanation::Verdict verdict, std::string message, std::string advice) {
    answer_.verdict = verdict;
    answer_.message = std::move(message);
    answer_.advice = std::move(advice);
  }

  const OpenItem* Item(OpenItem::Kind kind) {
    if (items_.shelf(kind).empty()) return nullptr;
    const OpenItem& item = items_.shelf(kind).begin()->second.front();
    if (!item.file.empty()) answer_.file = item.file;
    return &item;
  }

  bool ByItem() {
    if (const auto* invalid = Item(OpenItem::Kind::kInvalid)) {
      Say(kInvalid, invalid->reason + ": " + invalid->message,
          invalid->reason == kPartitionOwned.name()
              ? "Give the source another partition, or remove the owner."
              : "Mend the file and commit it.");
    } else if (const auto* withheld = Item(OpenItem::Kind::kWithheld)) {
      const std::vector<mesh::Path> rules(state_.broken_rules.begin(), state_.broken_rules.end());
      Say(kBlocked, withheld->message, "Mend the file of " + DescribePaths(rules) + ".");
    } else if (const auto* blocked = Item(OpenItem::Kind::kBlocked)) {
      Say(kBlocked, DescribeMissingType(blocked->type, state_.missing[blocked->type]),
          fmt::format("Add {} from any source, or correct the nodeType. The node then lands by itself.",
                      blocked->type.str()));
    } else if (const auto* held = Item(OpenItem::Kind::kPruneHeld)) {
      Say(kPruneHeld, held->message, "Do as the message says, or bring the file back.");
    } else {
      return false;
    }
    return true;
  }

  void BySource() {
    const auto* preserved = Item(OpenItem::Kind::kPreserved);
    if (claimed_ && (Item(OpenItem::Kind::kClaimed) || !stored_ || !stored_->origin || stored_->edited)) {
      Say(kClaimed, "a claim on it, or on a node above it, has taken it out of sync",
          "Set that node's syncBehavior to Include to bring it back.");
    } else if (preserved || (stored_ && stored_->edited)) {
      Say(kPreserved, preserved ? preserved->message : "edited through the API since its import",
          "Keep the edit with `weft export` and a commit, or delete the node to get the source's version.");
    } else if (stored_ && stored_->origin) {
      Say(kInSync,
          answer_.file.empty() ? "the root of a partition that has no root file" : "imported from its file",
          "To change it, change its file.");
    } else if (stored_) {
      WithoutSource();
    } else if (source::Layout(state_.partition, state_.ignore).Ignores(answer_.path)) {
      Say(kIgnored, "the source's ignore rules cover every file that would give this path",
          "Include it again with a `!` line in the source's ignore.");
    } else {
      Say(kUnknown,
          "no file of the source gives this path" +
              (contender_ ? fmt::format("; {} is refused the partition", contender_->str()) : ""),
          "Check the file's place and extension, and that a JSON or YAML file has a nodeType.");
    }
  }

  void WithoutSource() {
    answer_.source.reset();
    answer_.revision.clear();
    if (!stored_) {
      Say(kUnknown, "no source imports into " + answer_.path.Partition().str(),
          "Check the source's partition and path, and `weft status`.");
    } else if (stored_->origin) {
      Say(kUnknown, fmt::format("left behind by the source {}, which is gone", stored_->origin->owner.str()),
          "A source of that namespace takes it over when it has nodes in this partition.");
    } else {
      Say(kUnknown,
          "written through the API by " + Printable(stored_->last_modified_by) + "; no source has it",
          "To keep it in git, use `weft export` and commit the file.");
    }
  }

  mesh::Snapshot& snapshot_;
  Explanation answer_;
  std::optional<mesh::StoredNode> stored_;
  bool claimed_ = false;
  std::optional<resource::Key> contender_;
  SourceState state_;
  OpenItems items_;
};

}  // namespace

Result<Explanation> Explain(mesh::Snapshot& snapshot, const mesh::Path& path) {
  return Explainer(snapshot, path).Run();
}

void to_json(Json& json, const Explanation& explanation) {
  json = {{"path", explanation.path.str()},
          {"exists", explanation.exists},
          {"verdict", NameOf(explanation.verdict)},
          {"message", explanation.message},
          {"advice", explanation.advice}};
  if (explanation.source) json["source"] = explanation.source->str();
  if (!explanation.file.empty()) json["file"] = explanation.file;
  if (!explanation.revision.empty()) json["revision"] = explanation.revision;
}

}  // namespace weft::sync
