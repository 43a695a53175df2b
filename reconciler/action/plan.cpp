#include "action/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "action/render.h"
#include "kube/client.h"

namespace weft::action {
namespace {

using resource::Verb;

class Planner {
 public:
  Planner(const resource::InstanceActionSpec& spec, const DeploymentRecord& record, const Objects* live)
      : spec_(spec),
        record_(record),
        live_(live),
        deployment_{ObjectKind::kDeployment, record.workload.name} {}

  Result<Plan> Make(std::string_view action_uid) && {
    switch (spec_.verb) {
      case Verb::kProvision:
        Provision();
        break;
      case Verb::kRoll:
        Roll();
        break;
      case Verb::kRestart:
        Patch(RestartPatch(action_uid), Step::Op::kAwaitRollout, "was restarted" + SuspensionNote());
        break;
      case Verb::kSuspend:
        Patch(SuspendPatch(), Step::Op::kAwaitNoPods, "is suspended");
        break;
      case Verb::kReactivate:
        Patch(ReactivatePatch(record_), Step::Op::kAwaitRollout,
              "runs " + Counted(record_.replicas, "replica"));
        break;
      case Verb::kTeardown:
        Teardown();
        break;
    }
    for (const Step& step : plan_.steps) {
      if (const auto allowed = Check(step); !allowed) return Fail(allowed);
    }
    plan_.outcome = record_.workload.str() + ' ' + plan_.outcome;
    return std::move(plan_);
  }

 private:
  [[nodiscard]] const Json* Live(const ObjectId& id) const {
    return live_ && live_->contains(id) ? &live_->at(id) : nullptr;
  }

  void Add(Step::Op op, const ObjectId& id, std::string body = {}) {
    const Json* object = Live(id);
    plan_.steps.push_back({op, id, object ? kube::TextAt(*object, "/metadata/uid") : "", std::move(body)});
  }

  [[nodiscard]] std::string SuspensionNote() const {
    return overrides_.suspended ? ", and stays suspended" : "";
  }

  void SetImage(std::string_view tag) {
    plan_.image = ImageOf(record_, tag);
    if (const Json* deployment = Live(deployment_)) plan_.previous_image = RunningImage(*deployment);
  }

  // The workload's own objects in the cluster that the record no longer gives.
  [[nodiscard]] std::vector<ObjectId> Leftovers(const Objects& given) const {
    std::vector<ObjectId> ids;
    if (!live_) return ids;
    for (const auto& [id, object] : *live_) {
      if (!given.contains(id) && IsOwn(record_.workload, object)) ids.push_back(id);
    }
    return ids;
  }

  void Provision() {
    const Objects given = Render(record_, overrides_);
    for (const auto& [id, object] : given) Add(Step::Op::kApply, id, DumpJson(object));
    for (const ObjectId& id : Leftovers(given)) {
      if (id.kind != ObjectKind::kClaim) Add(Step::Op::kDelete, id);
    }
    Add(Step::Op::kAwaitRollout, deployment_);
    SetImage(overrides_.tag);
    plan_.outcome = "is provisioned with " + plan_.image + SuspensionNote();
  }

  void Roll() {
    const std::string tag = spec_.image_tag.value_or(record_.pinned_tag);
    SetImage(tag);
    Patch(RollPatch(record_, tag), Step::Op::kAwaitRollout,
          "was rolled to " + plan_.image + SuspensionNote());
  }

  void Patch(const Json& patch, Step::Op await, std::string outcome) {
    Add(Step::Op::kPatch, deployment_, DumpJson(patch));
    Add(await, deployment_);
    plan_.outcome = std::move(outcome);
  }

  void Teardown() {
    const Objects given = Render(record_, overrides_);
    std::vector<ObjectId> ids = Leftovers(given);
    for (const auto& [id, object] : given) {
      if (!live_ || Live(id)) ids.push_back(id);
    }
    const auto kept = static_cast<std::int64_t>(std::erase_if(
        ids, [&](const ObjectId& id) { return id.kind == ObjectKind::kClaim && !spec_.delete_volumes; }));
    std::ranges::sort(ids, std::greater());  // Traffic stops first, and data goes last.
    for (const ObjectId& id : ids) Add(Step::Op::kDelete, id);
    for (const ObjectId& id : ids) Add(Step::Op::kAwaitGone, id);
    plan_.outcome = ids.empty() ? "had nothing to delete" : "is torn down";
    if (kept > 0) plan_.outcome += "; kept " + Counted(kept, "volume");
  }

  [[nodiscard]] Result<> Check(const Step& step) const {
    const WorkloadId& workload = record_.workload;
    const Json* object = Live(step.object);
    if (live_ && !object && step.op == Step::Op::kPatch) {
      return Fail(kNotProvisioned, fmt::format("the namespace {} has no {}; run Provision first", workload.ns,
                                               step.object.str()));
    }
    if (!object) return {};
    if (!IsOwn(workload, *object)) return std::unexpected(NotOwned(workload, step.object));
    if (!step.body.empty() && IsBeingDeleted(*object)) {
      return Fail(kBeingDeleted, step.object.str() + " is still being deleted");
    }
    return {};
  }

  const resource::InstanceActionSpec& spec_;
  const DeploymentRecord& record_;
  const Objects* live_;
  const ObjectId deployment_;
  const Overrides overrides_ = ReadOverrides(record_, Live(deployment_));
  Plan plan_{.workload = record_.workload};
};

}  // namespace

std::string Step::Name() const { return fmt::format("{} {}", NameOf(op), object.str()); }

Result<Plan> MakePlan(const resource::InstanceActionSpec& spec, std::string_view action_uid,
                      const DeploymentRecord& record, const Objects* live) {
  return Planner(spec, record, live).Make(action_uid);
}

static void to_json(Json& json, const Step& step) {
  json = {{"op", NameOf(step.op)},
          {"kind", NameOf(step.object.kind)},
          {"name", step.object.name},
          {"uid", step.uid},
          {"body", step.body}};
}

static void from_json(const Json& json, Step& step) {
  step = {.op = FromName<Step::Op>(json.at("op").get<std::string>()).value(),
          .object = {FromName<ObjectKind>(json.at("kind").get<std::string>()).value(), json.at("name")},
          .uid = json.at("uid"),
          .body = json.at("body")};
}

void to_json(Json& json, const Plan& plan) {
  json = {{"namespace", plan.workload.ns}, {"name", plan.workload.name},           {"steps", plan.steps},
          {"image", plan.image},           {"previousImage", plan.previous_image}, {"outcome", plan.outcome}};
}

void from_json(const Json& json, Plan& plan) {
  plan = {.workload = {json.at("namespace"), json.at("name")},
          .steps = json.at("steps").get<std::vector<Step>>(),
          .image = json.at("image"),
          .previous_image = json.at("previousImage"),
          .outcome = json.at("outcome")};
}

}  // namespace weft::action
