#include "action/preparation.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "action/preview.h"
#include "action/workload.h"
#include "resource/sync_source.h"

namespace weft::action {
namespace {

Freshness FreshnessFor(const resource::InstanceActionSpec& spec) {
  const bool follows_git =
      spec.verb == resource::Verb::kProvision || (spec.verb == resource::Verb::kRoll && !spec.image_tag);
  return follows_git ? Freshness::kAfterPass : Freshness::kAsStored;
}

Waiting Behind(const resource::Key& ahead) {
  return {Waiting::Kind::kWoken,
          {kQueued, "waiting for the action " + ahead.str() + ", which is ahead of it"}};
}

// The API server writes an unbound claim anew even for an apply that changes nothing. Other objects are
// always applied, which also takes back the ownership of fields that patches have set.
bool IsNeedless(const Step& step, const resource::PlannedObject& object) {
  return step.object.kind == ObjectKind::kClaim &&
         object.change == resource::PlannedObject::Change::kUnchanged;
}

}  // namespace

Attempt<Prepared> Preparation::Advance(const std::stop_token& stop) {
  if (const auto sound = CheckSpec(); !sound) return sound.error();
  if (!record_) {
    auto read = ReadInTurn();
    if (const auto* waiting = std::get_if<Waiting>(&read)) return *waiting;
    if (const auto* refusal = std::get_if<Error>(&read)) return *refusal;
    record_ = std::get<DeploymentRecord>(std::move(read));
  }
  auto prepared = Prepare(stop);
  if (prepared) return std::move(*prepared);
  if (IsPassing(prepared.error())) return Waiting{Waiting::Kind::kFault, prepared.error()};
  return prepared.error();
}

Result<> Preparation::CheckSpec() const {
  if (const auto reference = mesh::Path::Parse(spec_.deployment); !reference) {
    return Fail(resource::kInvalidSpec, "spec.deployment: " + reference.error().message);
  }
  if (spec_.dry_run) return {};
  if (spec_.verb == resource::Verb::kTeardown && !spec_.confirmation) {
    return Fail(kNotConfirmed, "a Teardown needs spec.confirmation, set to the record's id");
  }
  if (spec_.verb == resource::Verb::kTeardown && !spec_.not_after) {
    return Fail(kNotConfirmed,
                "a Teardown needs spec.notAfter, so that a cluster rebuilt from git does not repeat it");
  }
  return CheckCluster();
}

Result<> Preparation::CheckCluster() const {
  if (services_.cluster) return {};
  return Fail(kNoCluster, "no cluster is configured; name one with --kubeconfig");
}

// An action that has had to wait reads its record again, so that it never follows an older one with staler
// data.
Attempt<DeploymentRecord> Preparation::ReadInTurn() {
  WorkloadQueue& queue = services_.queue;
  if (!resolution_) {
    if (const auto ahead = spec_.dry_run ? std::nullopt : queue.Ahead(key_)) return Behind(*ahead);
    resolution_.emplace(services_.resolver, key_, mesh::Path::Trusted(spec_.deployment), FreshnessFor(spec_));
  }
  const auto attempt = resolution_->Advance();
  if (const auto* waiting = std::get_if<Waiting>(&attempt)) return *waiting;
  resolution_.reset();
  if (const auto* refusal = std::get_if<Error>(&attempt)) return *refusal;

  const auto& resolved = std::get<ResolvedRecord>(attempt);
  auto record = Accept(resolved);
  if (!record) return record.error();
  if (spec_.dry_run) return std::move(*record);
  queue.Place(key_, resolved.stored.node.path, record->workload);
  if (const auto ahead = queue.TakeTurn(key_)) return Behind(*ahead);
  return std::move(*record);
}

Result<DeploymentRecord> Preparation::Accept(const ResolvedRecord& resolved) {
  const mesh::StoredNode& stored = resolved.stored;
  used_ = {.path = stored.node.path.str(),
           .version = stored.version,
           .revision = resolved.revision,
           .edited_live = stored.edited || !stored.origin};
  if (resolved.discrepancy) {
    return Fail(kInvalidRecord, fmt::format("the stored record {} is older than what its source says now: {}",
                                            used_->path, *resolved.discrepancy));
  }
  auto record = ReadRecord(stored.node);
  if (!record) return record;
  used_->ignored_fields = Abridged(record->ignored_fields);
  workload_ = record->workload.str();
  if (const auto allowed = CheckAuthority(stored.node.path, *record); !allowed) return Fail(allowed);
  return record;
}

Result<> Preparation::CheckAuthority(const mesh::Path& path, const DeploymentRecord& record) const {
  if (spec_.dry_run) return {};
  if (spec_.confirmation && *spec_.confirmation != path.id()) {
    return Fail(kNotConfirmed, fmt::format("spec.confirmation is {}, but the record's id is {}",
                                           Quoted(*spec_.confirmation), Quoted(path.id())));
  }
  return services_.grants.Check(key_.ns, record.workload.ns);
}

Result<Prepared> Preparation::Prepare(const std::stop_token& stop) const {
  // Without a grant even reading is out of bounds: a plan tells what is in the namespace.
  Result<> may_ask = CheckCluster();
  if (may_ask) may_ask = services_.grants.Check(key_.ns, record_->workload.ns);
  std::optional<Workload> workload;
  Result<Objects> live;
  if (may_ask)
    live = workload.emplace(*services_.cluster, record_->workload, stop).Survey(spec_.verb, *record_);
  if (!live) return Fail(live);

  auto plan = MakePlan(spec_, uid_, *record_, workload ? &*live : nullptr);
  if (!plan) return Fail(plan);
  Prepared prepared{.plan = std::move(*plan), .rendered_only = may_ask ? "" : may_ask.error().message};
  for (Step& step : std::exchange(prepared.plan.steps, {})) {
    if (step.Writes()) {
      auto object = workload ? workload->Rehearse(step, *live) : Preview(step);
      if (!object) return Fail(object);
      if (!spec_.dry_run) object->manifest.clear();
      if (IsNeedless(step, prepared.objects.emplace_back(std::move(*object)))) continue;
    }
    prepared.plan.steps.push_back(std::move(step));
  }
  return prepared;
}

}  // namespace weft::action
