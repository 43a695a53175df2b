#include "action/reporter.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "base/log.h"

namespace weft::action {
namespace {

std::string_view VerbLabel(const resource::InstanceActionStatus& status) {
  return status.request.verb ? NameOf(*status.request.verb) : "Unknown";
}

}  // namespace

Result<> Reporter::Report(const resource::Manifest& manifest, resource::InstanceActionStatus status) {
  CountActive(status);
  if (std::exchange(announced_, status.phase) != status.phase) Announce(manifest, status);
  if (std::exchange(status.observed_generation, manifest.generation) != manifest.generation) {
    status.message += "\nan action's spec cannot change: give the edited action a new name to run it";
  }
  status.conditions = {{.type = "Ready",
                        .status = status.phase == resource::Phase::kSucceeded,
                        .reason = status.reason,
                        .message = status.message}};
  const auto before = resource::ReadInstanceActionStatus(manifest.status.get());
  resource::StampConditions(status.conditions, before.conditions, manifest.generation,
                            status.finished.value_or(status.accepted.value_or(services_.clock.WallNow())));
  return services_.feed.WriteStatus(manifest, status);
}

void Reporter::CountActive(const resource::InstanceActionStatus& status) {
  if (IsFinished(status.phase)) return active_.reset();
  if (active_ && status.phase == announced_) return;
  const auto add = [metrics = services_.metrics, verb = VerbLabel(status),
                    phase = NameOf(status.phase)](int delta) { metrics.AddActive(verb, phase, delta); };
  add(1);
  active_ = {this, [add](void*) { add(-1); }};
}

void Reporter::Announce(const resource::Manifest& manifest,
                        const resource::InstanceActionStatus& status) const {
  using enum resource::Phase;
  const bool well = status.phase == kRunning || status.phase == kSucceeded;
  log::Write(well ? log::Level::kInfo : log::Level::kWarning,
             status.phase == kRunning ? "action started" : "action finished",
             {{"action", manifest.key.str()},
              {"phase", NameOf(status.phase)},
              {"reason", status.reason},
              {"detail", status.Headline()}});
  if (status.phase == kRunning) {
    const std::string message = fmt::format("{} of {} has started", VerbLabel(status), status.workload);
    return services_.feed.Emit(manifest, {.reason = "Started", .message = message});
  }
  services_.feed.Emit(manifest,
                      {.type = well ? resource::Event::Type::kNormal : resource::Event::Type::kWarning,
                       .reason = status.reason,
                       .message = status.message});
  const WallTime finished = status.finished.value_or(WallTime());
  services_.metrics.Finished(VerbLabel(status), NameOf(status.phase),
                             finished - status.accepted.value_or(finished));
  if (status.phase == kRefused) services_.refusals.Count(metrics::Operation::kAction, status.reason);
}

}  // namespace weft::action
