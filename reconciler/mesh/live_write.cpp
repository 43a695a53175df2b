#include "mesh/live_write.h"

#include <fmt/format.h>

#include <algorithm>

#include "mesh/ownership.h"
#include "mesh/records.h"

namespace weft::mesh {
namespace {

std::string AuthorOf(const Viewer& viewer) { return viewer.name.empty() ? "Anonymous" : viewer.name; }

// Wider than the paths of rules: once exported, `_Policy/index` would be imported as `_Policy`.
bool IsReservedForAdmins(const Path& path) {
  return std::ranges::any_of(Split(path.str(), '/'), [](std::string_view segment) {
    return EqualsIgnoringCase(segment, "_Access") || EqualsIgnoringCase(segment, "_Policy");
  });
}

}  // namespace

std::unexpected<Error> FailAsForbidden(const Viewer& viewer, const Path& path) {
  return Fail(kAccessDenied,
              fmt::format("{} may not make this change at {}", Quoted(AuthorOf(viewer)), path.str()));
}

LiveWrite::LiveWrite(Transaction& transaction, RuleCache& rules, const BuiltinTypes& builtin,
                     const Viewer& viewer, const Path& path, const WriteOptions& options, WallTime now)
    : transaction_(transaction),
      rules_(rules),
      builtin_(builtin),
      viewer_(viewer),
      path_(path),
      options_(options),
      writer_(transaction, builtin, Writer::Role::kLive, AuthorOf(viewer), now) {}

Result<> LiveWrite::Prepare() {
  const auto rights = rules_.RightsOf(viewer_, transaction_, path_);
  if (!rights) return Fail(rights);
  rights_ = *rights;
  if (!rights_.read) return {};
  auto stored = GetNode(transaction_, path_);
  if (!stored) return Fail(stored);
  stored_ = std::move(*stored);
  return {};
}

Result<Written> LiveWrite::Put(Draft draft) {
  if (const auto permitted = Permit(stored_ ? Verb::kUpdate : Verb::kCreate); !permitted)
    return Fail(permitted);
  return Save(std::move(draft));
}

Result<Written> LiveWrite::Update(const Edit& edit) {
  if (!stored_) return FailAsAbsent(path_);
  if (const auto permitted = Permit(Verb::kUpdate); !permitted) return Fail(permitted);
  auto draft = edit(*stored_);
  if (!draft) return Fail(draft);
  return Save(std::move(*draft));
}

Result<> LiveWrite::Delete() {
  if (!stored_) return FailAsAbsent(path_);
  if (auto permitted = Permit(Verb::kDelete); !permitted) return permitted;
  if (!stored_->edited) {
    if (auto free = RefuseIfImported("delete it there, or the next pass would bring it back"); !free)
      return free;
  }
  // Not how many, nor which: the viewer may be unable to read them.
  const auto instances = transaction_.CountInstances({&path_, 1}, 1);
  if (!instances) return Fail(instances);
  if (instances->front() > 0 && !builtin_.Contains(path_)) {
    return Fail(kTypeInUse, path_.str() + " is the type of other nodes; delete or retype those first");
  }
  const StoredNode* const doomed = &*stored_;
  if (auto deleted = writer_.Delete({&doomed, 1}); !deleted) return deleted;
  return writer_.Commit();
}

Result<> LiveWrite::Permit(Verb verb) {
  const bool may = verb == Verb::kCreate   ? rights_.create
                   : verb == Verb::kUpdate ? rights_.update
                                           : rights_.remove;
  if (!may || (!rights_.administer && IsReservedForAdmins(path_))) return FailAsForbidden(viewer_, path_);
  if (AccessScope(path_)) {
    if (auto free = RefuseIfImported("imported access rules can be changed only there"); !free) return free;
  }
  if (options_.precondition && !options_.precondition(stored_ ? &*stored_ : nullptr)) {
    return Fail(kPreconditionFailed, path_.str() + " is not as the request expects; read it again");
  }
  return {};
}

Result<> LiveWrite::RefuseIfImported(std::string_view advice) {
  if (!stored_ || !stored_->origin) return {};
  const auto owner = GetOwner(transaction_, path_.Partition());
  if (!owner) return Fail(owner);
  if (!*owner || (*owner)->left) return {};
  const std::string& file = stored_->origin->file;
  return Fail(kManagedBySource, fmt::format("{} comes from {}the source {}; {}", path_.str(),
                                            file.empty() ? "" : "the file " + Printable(file) + " of ",
                                            (*owner)->source.str(), advice));
}

Result<Written> LiveWrite::Save(Draft draft) {
  // Another spelling in a URL names the same node, and is no reason to count it as edited.
  draft.node.path = stored_ ? stored_->node.path : path_;
  if (const auto checked = CheckClaim(draft.claim); !checked) return Fail(checked);
  if (const auto checked = CheckAccessRule(draft.node); !checked) return Fail(checked);
  if (const auto checked = CheckType(draft.node); !checked) return Fail(checked);
  if (const auto made = MakeHome(); !made) return Fail(made);

  Write write{.node = std::move(draft.node), .stored = stored_ ? &*stored_ : nullptr, .claim = draft.claim};
  const auto effects = writer_.Upsert({&write, 1});
  if (!effects) return Fail(effects);
  auto saved = GetNode(transaction_, path_);
  if (!saved) return Fail(saved);
  if (const auto committed = writer_.Commit(); !committed) return Fail(committed);
  return Written{std::move(**saved), effects->front()};
}

Result<> LiveWrite::CheckClaim(std::optional<SyncBehavior> claim) const {
  const SyncBehavior before = stored_ ? stored_->claim : SyncBehavior::kInclude;
  if (!claim || *claim == before) return {};
  if (AccessScope(path_)) {
    return Fail(kInvalidField,
                "syncBehavior: access rules always follow their source, and cannot be claimed");
  }
  // Such a claim decides over nodes further down, which an Editor here may have no right to.
  constexpr auto kSubtree = SyncBehavior::kExcludeThisAndChildren;
  if ((*claim == kSubtree || before == kSubtree) && !rights_.administer) {
    return Fail(kAccessDenied, "only an Admin of " + path_.str() + " may set or lift ExcludeThisAndChildren");
  }
  return {};
}

Result<> LiveWrite::CheckType(const Node& node) {
  if (builtin_.Contains(node.type) || node.type == node.path) return {};
  if (stored_ && stored_->node.type == node.type) return {};
  const auto rights = rules_.RightsOf(viewer_, transaction_, node.type);
  if (!rights) return Fail(rights);
  if (rights->read) {
    const auto exists = transaction_.TypesExist({&node.type, 1});
    if (!exists) return Fail(exists);
    if (exists->front()) return {};
  }
  return Fail(kTypeNotRegistered,
              fmt::format("cannot write {}: its type {} does not exist", path_.str(), node.type.str()));
}

Result<> LiveWrite::MakeHome() {
  if (stored_ || !path_.IsInHome() || path_.IsRoot()) return {};
  const Path home = Path::Trusted(path_.Partition().Folded());
  const auto root = GetNode(transaction_, home);
  if (!root) return Fail(root);
  if (*root) return {};
  Write write{.node = {.path = home, .type = Path::Trusted("Space")}};
  if (home == HomeOf(viewer_)) write.node.name = viewer_.name;
  if (const auto made = writer_.Upsert({&write, 1}); !made) return Fail(made);
  return {};
}

}  // namespace weft::mesh
