#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "action/ledger.h"
#include "action/preparation.h"
#include "action/reporter.h"
#include "action/services.h"
#include "resource/reconciler.h"

namespace weft::action {

inline constexpr Reason kExpired{"Expired"};
inline constexpr Reason kSpecChanged{"SpecChanged"};
inline constexpr Reason kPlanLost{"PlanLost"};

// One action's life cycle, from wherever the ledger or its status says it stands.
class Run {
 public:
  // `stored` is the ledger's entry under the action's name, which may be that of an earlier action.
  Run(Services& services, const resource::Manifest& manifest, std::optional<LedgerEntry> stored);

  // Goes as far as it can without waiting. Done means that the action has finished and says so.
  resource::Next Advance(const resource::Manifest& manifest, const std::stop_token& stop);

  [[nodiscard]] const std::string& uid() const { return entry_.uid; }

 private:
  void Begin(const resource::Manifest& manifest);
  std::optional<Waiting> Prepare(const resource::Manifest& manifest, const std::stop_token& stop);
  void Start(Prepared prepared);
  Result<std::optional<Waiting>> Execute(const resource::Manifest& manifest, const std::stop_token& stop);
  std::optional<Waiting> Perform(const Step& step, resource::StepTimes& times, const std::stop_token& stop);
  [[nodiscard]] bool StillWanted(const resource::Manifest& manifest) const;

  Waiting Wait(Waiting waiting);
  [[nodiscard]] Duration DelayFor(const Waiting& waiting) const;
  [[nodiscard]] bool Overdue() const { return services_.clock.Now() >= since_ + entry_.timeout; }
  void TimeOut();
  void Enter(resource::Phase phase, const Error& why);
  // Stores the entry if it has news, and only then reports it.
  Result<> Checkpoint(const resource::Manifest& manifest, const std::stop_token& stop);

  Services& services_;
  LedgerEntry entry_;
  resource::InstanceActionStatus& status_ = entry_.status;
  bool unsaved_ = false;
  Instant since_;                // When it was accepted, perhaps by an earlier process.
  std::optional<Reason> fault_;  // That it is waiting out.
  std::optional<Preparation> preparation_;
  Reporter reporter_;
};

}  // namespace weft::action
