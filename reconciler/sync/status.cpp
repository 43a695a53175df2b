#include "sync/status.h"

#include <fmt/format.h>

#include <algorithm>

#include "sync/tally.h"
#include "sync/wording.h"

namespace weft::sync {
namespace {

using resource::Condition;

std::string FirstOf(const resource::Sampled& items) {
  if (items.sample.empty()) return {};
  return items.sample.front() + (items.count > 1 ? fmt::format(" (and {} more)", items.count - 1) : "");
}

std::string DescribeBlocked(const SourceState& state) {
  if (state.missing.empty()) return {};
  // A wrong prefix is the likelier cause, and the one that will not heal by itself.
  const auto shown = std::ranges::max_element(state.missing, {}, [](const auto& type) {
    return std::pair(!type.second.found_at.empty(), type.second.waiting);
  });
  std::string text = DescribeMissingType(shown->first, shown->second);
  if (state.missing.size() > 1)
    text += "; " + Counted(std::ssize(state.missing) - 1, "more type") + " missing";
  return text;
}

std::string DescribeBaseline(const SourceState& state) {
  std::string text = fmt::format("{} at {}", Counted(state.Nodes(), "node"), ShortRevision(state.baseline));
  if (const auto& invalid = state.items[OpenItem::Kind::kInvalid]; invalid.count > 0) {
    text += fmt::format("; {} invalid: {}", invalid.count, FirstOf(invalid));
  }
  if (const auto blocked = state.items[OpenItem::Kind::kBlocked].count; blocked > 0) {
    text += fmt::format("; {} blocked: {}", blocked, DescribeBlocked(state));
  }
  return text;
}

Condition Ready(const SourceState& state, const Situation& situation) {
  const auto is_not = [](std::string_view reason, std::string message) {
    return Condition{"Ready", false, std::string(reason), std::move(message)};
  };
  if (situation.stalled) return is_not(situation.stalled->reason.name(), situation.stalled->message);
  if (state.failure && !situation.progressing) return is_not(state.failure.reason, state.failure.message);
  if (state.serial.empty() && situation.suspended)
    return is_not("Suspended", "suspended before its first pass");
  if (state.serial.empty() || situation.progressing) return is_not("Progressing", "fetching");
  return {"Ready", IsReady(state.outcome), std::string(NameOf(state.outcome)), DescribeBaseline(state)};
}

// A condition that is True when something needs attention.
Condition Abnormal(std::string type, bool holds, std::string reason, std::string message) {
  if (!holds) return {std::move(type), false, "None", ""};
  return {std::move(type), true, std::move(reason), std::move(message)};
}

std::string DescribeHeld(const SourceState& state) {
  const auto& held = state.items[OpenItem::Kind::kPruneHeld];
  if (state.held_digest.empty()) return FirstOf(held);
  return fmt::format("{} held: {}", Counted(held.count, "prune"), DescribeMassPrune(state.held_digest));
}

resource::Conditions ConditionsOf(const SourceState& state, const Situation& situation) {
  const Condition ready = Ready(state, situation);
  const bool active = !situation.stalled && !situation.suspended;
  const auto& preserved = state.items[OpenItem::Kind::kPreserved];
  return {
      ready,
      Abnormal("Reconciling", active && (situation.progressing || state.failure),
               situation.progressing ? "Progressing" : "ProgressingWithRetry", ready.message),
      Abnormal("Stalled", situation.stalled.has_value(), ready.reason, ready.message),
      Abnormal("Blocked", !state.missing.empty(), "BlockedCreates", DescribeBlocked(state)),
      Abnormal("LiveEdits", preserved.count > 0, "LiveEditsPreserved", FirstOf(preserved)),
      Abnormal("PruneHeld", state.items[OpenItem::Kind::kPruneHeld].count > 0, "PruneHeld",
               DescribeHeld(state)),
  };
}

}  // namespace

resource::SyncSourceStatus StatusOf(const SourceState& state, const Situation& situation) {
  auto warnings = StandingWarnings(state);
  const auto standing = std::ssize(warnings);
  warnings.insert(warnings.end(), state.warnings.sample.begin(), state.warnings.sample.end());
  resource::SyncSourceStatus status{
      .baseline = state.baseline,
      .last_attempted_revision = state.attempted,
      .nodes = state.Nodes(),
      .stages = state.stages,
      .skipped = state.census.skipped,
      .blocked = state.items[OpenItem::Kind::kBlocked],
      .invalid = state.items[OpenItem::Kind::kInvalid],
      .preserved = state.items[OpenItem::Kind::kPreserved],
      .prune_held = state.items[OpenItem::Kind::kPruneHeld],
      .cycles = state.cycles,
      .warnings = {standing + state.warnings.count, SampleOf(warnings).sample},
      .conditions = ConditionsOf(state, situation),
  };
  if (state.failure || !state.serial.empty()) status.outcome = state.LastOutcome();
  return status;
}

const Condition* ReadyCondition(const resource::SyncSourceStatus& status) {
  return resource::FindCondition(status.conditions, "Ready");
}

std::vector<resource::Event> Transitions(const resource::SyncSourceStatus& before,
                                         const resource::SyncSourceStatus& after) {
  using enum resource::Event::Type;
  std::vector<resource::Event> events;
  for (const Condition& now : after.conditions) {
    const Condition* was = resource::FindCondition(before.conditions, now.type);
    const bool flipped = was ? was->status != now.status : now.status;
    if (now.type == "Ready") {
      const bool moved = !was || was->reason != now.reason || before.baseline != after.baseline;
      const bool waiting = now.reason == "Progressing" || now.reason == "Suspended";
      if (moved && !waiting) events.push_back({now.status ? kNormal : kWarning, now.reason, now.message});
    } else if (now.type != "Reconciling" && now.type != "Stalled" && now.status && flipped) {
      events.push_back({kWarning, now.reason, now.message});
    }
  }
  return events;
}

}  // namespace weft::sync
