#include "sync/report.h"

#include "sync/codec.h"
#include "sync/wording.h"

namespace weft::sync {

std::vector<std::string> Report::AllWarnings() const {
  auto all = StandingWarnings(state);
  all.insert(all.end(), warnings.begin(), warnings.end());
  return all;
}

void to_json(Json& json, const Report& report) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  json = {{"outcome", NameOf(report.outcome)},
          {"revision", or_null(report.revision)},
          {"baseline", or_null(report.state.baseline)},
          {"stages", report.stages},
          {"created", report.counts.created},
          {"updated", report.counts.updated},
          {"unchanged", report.counts.unchanged},
          {"pruned", report.counts.pruned},
          {"claimed", report.state.items[OpenItem::Kind::kClaimed].count},
          {"cycles", report.cycles},
          {"warnings", report.AllWarnings()},
          {"skipped", report.state.census.skipped}};
  to_json(json, report.items);
  if (report.error)
    json["error"] = {{"reason", report.error->reason.name()}, {"message", report.error->message}};
  if (!report.changes) return;
  Json& changes = json["changes"] = Json::array();
  for (const PlannedChange& planned : *report.changes) {
    changes.push_back({{"action", planned.Verb()},
                       {"path", planned.change.path},
                       {"nodeType", planned.type},
                       {"stage", planned.stage ? Json(*planned.stage) : Json()}});
  }
}

}  // namespace weft::sync
