#include "mesh/access.h"

#include <algorithm>

#include "base/digest.h"
#include "mesh/records.h"

namespace weft::mesh {
namespace {

constexpr std::size_t kLongestHome = 200;
constexpr std::size_t kMaxCachedPartitions = 10'000;
constexpr std::string_view kGroupPrefix = "group:";

constexpr unsigned RoleBit(Role role) { return 1U << static_cast<unsigned>(role); }

// The values of `accessObject` that mean this viewer.
std::vector<std::string> SubjectsOf(const Viewer& viewer) {
  std::vector<std::string> subjects{"Anonymous"};
  if (viewer.name.empty()) return subjects;
  subjects.emplace_back("Public");
  // A user cannot join a group by being named like one.
  if (!viewer.name.starts_with(kGroupPrefix)) subjects.push_back(viewer.name);
  for (const std::string& group : viewer.groups) subjects.push_back(std::string(kGroupPrefix) + group);
  return subjects;
}

}  // namespace

Path HomeOf(const Viewer& viewer) {
  if (viewer.name.empty()) return {};
  std::string home = "~";
  for (const char c : viewer.name) {
    const bool plain =
        (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || std::string_view("-.:@").contains(c);
    home += plain ? std::string(1, c) : "_" + Hex({&c, 1});
  }
  return Path::Trusted(home.size() <= kLongestHome ? home : "~__" + Sha256Hex(viewer.name));
}

bool IsExempt(const Viewer& viewer, const Path& path) {
  return viewer.admin || (path.IsInHome() && path.Partition() == HomeOf(viewer));
}

// What the rules from the root down to some scope come to, for one viewer.
struct AccessRules::Standing {
  unsigned granted = 0;
  unsigned denied = 0;
  Rights allowed{true, true, true, true};

  // What is taken away stays so: neither a grant further down nor breaksInheritance brings it back.
  void Descend(const ScopeRules& scope, const std::vector<std::string>& subjects) {
    if (scope.policy.breaks_inheritance) granted = 0;
    if (scope.policy.public_read) granted |= RoleBit(Role::kViewer);
    allowed.read &= scope.policy.read && !scope.unreadable;
    allowed.create &= scope.policy.create;
    allowed.update &= scope.policy.update;
    allowed.remove &= scope.policy.remove;
    for (const std::string& subject : subjects) {
      for (auto [each, end] = scope.grants.equal_range(subject); each != end; ++each) {
        for (const Role role : each->second.granted) granted |= RoleBit(role);
        for (const Role role : each->second.denied) denied |= RoleBit(role);
      }
    }
  }

  [[nodiscard]] Rights rights() const {
    const unsigned roles = granted & ~denied;
    if (roles == 0 || !allowed.read) return {};
    const bool admin = (roles & RoleBit(Role::kAdmin)) != 0;
    const bool editor = admin || (roles & RoleBit(Role::kEditor)) != 0;
    return {true, editor && allowed.create, editor && allowed.update, admin && allowed.remove, admin};
  }
};

Result<AccessRules> AccessRules::Load(Snapshot& snapshot, const Path& partition) {
  AccessRules rules;
  for (const auto type : {kGrantType, kPolicyType}) {
    const auto read =
        ForEachNode(snapshot, {.anchor = partition, .type = Path::Trusted(type)}, [&](StoredNode& stored) {
          rules.Add(stored.node);
          return true;
        });
    if (!read) return Fail(read);
  }
  return rules;
}

void AccessRules::Add(const Node& node) {
  const auto rule = ParseAccessRule(node);
  if (rule && !*rule) return;
  ScopeRules& scope = scopes_[AccessScope(node.path)->str()];
  if (!rule) {
    scope.unreadable = true;
    return;
  }
  std::visit(Overloaded{[&](const Grant& grant) { scope.grants.emplace(grant.subject, grant); },
                        [&](const Policy& policy) { scope.policy = policy; }},
             **rule);
}

Rights AccessRules::RightsOf(const Viewer& viewer, const Path& path) const {
  if (IsExempt(viewer, path)) return {true, true, true, true, true};
  const auto subjects = SubjectsOf(viewer);
  const std::string_view text = path.str();
  Standing standing;
  for (std::size_t end = 0; end != std::string_view::npos;) {
    end = text.find('/', end + 1);
    if (const auto found = scopes_.find(text.substr(0, end)); found != scopes_.end()) {
      standing.Descend(found->second, subjects);
    }
  }
  return standing.rights();
}

std::vector<Path> AccessRules::ScopesFrom(const Path& anchor) const {
  std::vector<Path> scopes{anchor};
  for (const auto& [text, rules] : scopes_) {
    if (Path scope = Path::Trusted(text); scope.IsWithin(anchor)) scopes.push_back(std::move(scope));
  }
  return scopes;
}

Result<Page> RunQueryAs(const Viewer& viewer, const AccessRules& rules, Snapshot& snapshot,
                        const Query& query) {
  if (IsExempt(viewer, query.anchor)) return RunQuery(snapshot, query);
  const auto readable = [&](const Path& path) { return rules.RightsOf(viewer, path).read; };
  if (readable(query.anchor) || std::ranges::any_of(rules.ScopesFrom(query.anchor), readable)) {
    return RunQuery(snapshot, query, readable);
  }
  // Scanning what is closed would let anyone load the store, and tell its size by the time taken.
  return Page();
}

Result<RuleCache::Rules> RuleCache::For(const Viewer& viewer, Snapshot& snapshot, const Path& path) {
  return IsExempt(viewer, path) ? none_ : Find(snapshot, path.Partition(), Keep::kYes);
}

Result<RuleCache::Rules> RuleCache::For(const Viewer& viewer, Transaction& transaction, const Path& path) {
  return IsExempt(viewer, path) ? none_ : Find(transaction, path.Partition(), Keep::kNo);
}

Result<RuleCache::Rules> RuleCache::Find(Snapshot& view, const Path& partition, Keep keep) {
  const auto head = view.Head();
  if (!head) return Fail(head);
  std::unique_lock lock(mutex_);
  if (const auto found = partitions_.find(partition); found != partitions_.end()) {
    const auto& [loaded_at, rules] = found->second;
    if (loaded_at <= *head && *head <= std::max(loaded_at, followed_to_.value_or(0))) return rules;
  }
  lock.unlock();

  auto loaded = AccessRules::Load(view, partition);
  if (!loaded) return Fail(loaded);
  Rules rules = std::make_shared<AccessRules>(std::move(*loaded));
  lock.lock();
  if (keep == Keep::kYes && *head >= last_change_) {
    if (partitions_.size() >= kMaxCachedPartitions) partitions_.clear();
    partitions_[partition] = {*head, rules};
  }
  return rules;
}

void RuleCache::Follow(const ChangeSet& changes) {
  std::vector<Path> affected;
  for (const Change& change : changes.changes) {
    if (AccessScope(change.path)) affected.push_back(change.path.Partition());
  }
  const std::scoped_lock lock(mutex_);
  // Nothing is known of what came before the first entry.
  if (!followed_to_) partitions_.clear();
  if (!followed_to_ || !affected.empty()) last_change_ = changes.position;
  for (const Path& partition : affected) partitions_.erase(partition);
  followed_to_ = changes.position;
}

void RuleCache::Forget() {
  const std::scoped_lock lock(mutex_);
  partitions_.clear();
  followed_to_.reset();
  last_change_ = 0;
}

}  // namespace weft::mesh
