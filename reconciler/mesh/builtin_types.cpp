#include "mesh/builtin_types.h"

#include <algorithm>

namespace weft::mesh {
namespace {

constexpr std::string_view kWeftTypes = "InstalledApp Visit Hosting/Deployment";
constexpr std::string_view kMeshWeaverTypes =
    "AccessAssignment Activity Agent AiSettings ApiToken Approval Code Comment CompletionMemory "
    "CorporateIdentity Deck EaCredential Email EventSubscription GitHubCredential GitHubIssue "
    "GitHubSyncConfig GlobalSettings GraphSubscription Group GroupMembership Harness HomeConfig HomeTab "
    "Html Invitation kernel LanguageModel Markdown MeshDataSource MeshWeaverInstance ModelProvider "
    "ModelProviderSelection NodeType Notification NotificationChannel NotificationRule "
    "NotificationSettings Partition PartitionAccessPolicy PullRequest Release Role ScheduledAction Scope "
    "Skill Slide Space TeamsConversation Thread ThreadComposer ThreadMessage TokenUsage TrackedChange "
    "UpdatePolicy User UserActivity VUser";

}  // namespace

BuiltinTypes::BuiltinTypes(std::span<const Path> extra) : types_(extra.begin(), extra.end()) {
  for (const auto names : {kWeftTypes, kMeshWeaverTypes}) {
    for (const auto name : Split(names, ' ')) types_.insert(Path::Trusted(name));
  }
}

std::string BuiltinTypes::Signature() const {
  std::vector<std::string> names;
  for (const Path& type : types_) names.push_back(type.Folded());
  std::ranges::sort(names);
  return Join(names, "\n");
}

}  // namespace weft::mesh
