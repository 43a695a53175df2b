#include "action/workload.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "action/preview.h"
#include "action/rollout.h"

namespace weft::action {
namespace {

std::unexpected<Error> Vanished(const Step& step) {
  return Fail(kObjectGone, step.object.str() + " was deleted or replaced while the action ran");
}

std::string DeletionLag(const Json& object) {
  std::vector<std::string> finalizers;
  for (const Json& name : ListAt(object, "/metadata/finalizers"))
    finalizers.push_back(kube::TextAt(name, ""));
  return finalizers.empty() ? "it is still there" : "it is held by the finalizer " + Join(finalizers, ", ");
}

}  // namespace

bool IsPassing(const Error& error) {
  // A token that is refused may have been rotated just now.
  constexpr std::array kPassing{kube::kUnavailable, kube::kUnauthorized, kube::kConflict,
                                kube::kExpired,     kCancelled,          kBeingDeleted};
  return std::ranges::count(kPassing, error.reason) > 0;
}

kube::Collection Workload::CollectionOf(ObjectKind kind) const {
  return {ApiVersionOf(kind), PluralOf(kind), id_.ns};
}

Result<std::optional<Json>> Workload::Get(const ObjectId& id) const {
  return client_.Get(CollectionOf(id.kind), id.name, stop_);
}

Result<std::vector<Json>> Workload::Pods() const {
  return client_.List({"v1", "pods", id_.ns}, OwnSelector(id_), stop_);
}

Result<Objects> Workload::Survey(resource::Verb verb, const DeploymentRecord& record) const {
  Objects live;
  std::vector<ObjectId> named{{ObjectKind::kDeployment, id_.name}};
  if (verb == resource::Verb::kProvision || verb == resource::Verb::kTeardown) {
    named.push_back({ObjectKind::kService, id_.name});
    named.push_back({ObjectKind::kIngress, id_.name});
    for (const Volume& volume : record.volumes) named.push_back(ClaimId(id_, volume.name));
  }
  if (verb == resource::Verb::kTeardown) {
    // Only their labels find the claims of volumes that the record once had.
    auto claims = client_.List(CollectionOf(ObjectKind::kClaim), OwnSelector(id_), stop_);
    if (!claims) return Fail(claims);
    for (Json& claim : *claims) {
      const std::string name = kube::TextAt(claim, "/metadata/name");
      if (name.starts_with(ClaimId(id_, "").name)) live[{ObjectKind::kClaim, name}] = std::move(claim);
    }
  }
  for (const ObjectId& id : named) {
    auto object = Get(id);
    if (!object) return Fail(object);
    if (*object) live[id] = std::move(**object);
  }
  return live;
}

// With the UID in the request, the server refuses it if the name has passed to an object that nobody checked.
Result<Json> Workload::Write(const Step& step, const std::string& uid, kube::DryRun dry_run) const {
  const kube::Collection collection = CollectionOf(step.object.kind);
  if (step.op == Step::Op::kDelete) {
    const auto deleted = client_.Delete(collection, step.object.name, uid, dry_run, stop_);
    if (!deleted) return Fail(deleted);
    return Json();
  }
  Json body = Json::parse(step.body);
  if (!uid.empty()) body["metadata"]["uid"] = uid;
  if (step.op == Step::Op::kApply) return client_.Apply(collection, step.object.name, body, dry_run, stop_);
  auto patched = client_.Patch(collection, step.object.name, body,
                               {.type = kube::PatchType::kStrategic, .dry_run = dry_run}, stop_);
  if (!patched) return Fail(patched);
  if (!*patched) return Vanished(step);
  return Result<Json>(std::in_place, std::move(**patched));
}

Result<resource::PlannedObject> Workload::Rehearse(const Step& step, const Objects& live) const {
  const auto after = Write(step, step.uid, kube::DryRun::kYes);
  if (!after) return Fail(after, step.Name());
  return Preview(step, live.contains(step.object) ? &live.at(step.object) : nullptr, *after);
}

Result<std::optional<std::string>> Workload::Perform(const Step& step) const {
  if (step.op == Step::Op::kAwaitNoPods) return AwaitNoPods();
  // Any time may have passed since the plan was made, so each step looks again.
  const auto found = Get(step.object);
  if (!found) return Fail(found);
  const std::optional<Json>& object = *found;
  const std::string uid = object ? kube::TextAt(*object, "/metadata/uid") : "";
  const bool as_planned = object && (step.uid.empty() || uid == step.uid);

  const bool removing = step.op == Step::Op::kDelete || step.op == Step::Op::kAwaitGone;
  if (!as_planned && removing) return std::nullopt;
  if (!as_planned && step.op != Step::Op::kApply) return Vanished(step);
  if (step.op == Step::Op::kAwaitGone) return DeletionLag(*object);
  if (step.op == Step::Op::kAwaitRollout) return AwaitRollout(*object);

  if (object && !IsOwn(id_, *object)) return std::unexpected(NotOwned(id_, step.object));
  if (const auto written = Write(step, uid, kube::DryRun::kNo); !written) return Fail(written);
  return std::nullopt;
}

Result<std::optional<std::string>> Workload::AwaitRollout(const Json& deployment) const {
  const auto lag = RolloutLag(deployment);
  if (!lag) return std::nullopt;
  const auto pods = Pods();
  const std::string cause = pods ? RolloutCause(deployment, *pods) : pods.error().message;
  return cause.empty() ? *lag : *lag + "; " + cause;
}

Result<std::optional<std::string>> Workload::AwaitNoPods() const {
  const auto pods = Pods();
  if (!pods) return Fail(pods);
  const auto names = LivingPods(*pods);
  if (names.empty()) return std::nullopt;
  return fmt::format("{} left: {}", Counted(std::ssize(names), "pod"), Shortened(Join(names, ", "), 500));
}

}  // namespace weft::action
