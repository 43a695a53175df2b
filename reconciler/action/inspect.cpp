#include "action/inspect.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/time_text.h"
#include "base/yaml.h"
#include "mesh/records.h"

namespace weft::action {
namespace {

ActionSummary Summarize(resource::Key key, std::string_view stored) {
  const auto json = ParseJson(stored);
  return {std::move(key), resource::ReadInstanceActionStatus(json ? &*json : nullptr)};
}

std::string Indented(std::string_view text, std::size_t spaces) {
  std::string lines;
  for (const auto line : Split(text, '\n')) {
    if (!line.empty()) lines += std::string(spaces, ' ') + Printable(line) + '\n';
  }
  return lines;
}

std::string RecordText(const resource::UsedRecord& record) {
  std::string text = fmt::format("Record: {}, version {}", record.path, record.version);
  if (!record.revision.empty()) text += ", revision " + record.revision;
  if (record.edited_live) text += ", edited live";
  if (!record.ignored_fields.empty()) text += "\nIgnored fields: " + Join(record.ignored_fields, ", ");
  return text;
}

std::string PlannedText(const resource::PlannedObject& object, Manifests manifests) {
  std::string line = fmt::format("{:<9} {}/{}", NameOf(object.change), object.kind, object.name);
  if (!object.fields.empty()) line += ": " + Join(object.fields, ", ");
  const bool whole = manifests == Manifests::kShow && !object.manifest.empty();
  return Indented(line, 4) + (whole ? Indented(DumpYaml(Json::parse(object.manifest)), 8) : "");
}

std::string StepText(const resource::StepTimes& step) {
  if (!step.started) return step.name + ": not started";
  const std::string start = step.name + ": started " + FormatTime(*step.started);
  if (!step.finished) return start + ", not finished";
  return fmt::format("{}, took {:.1f}s", start, Seconds(*step.finished - *step.started));
}

}  // namespace

std::string ActionSummary::VerbText() const {
  if (!status.request.verb) return "-";
  return std::string(NameOf(*status.request.verb)) + (status.request.dry_run ? " (dry run)" : "");
}

Result<std::vector<ActionSummary>> ListActions(mesh::Snapshot& snapshot) {
  const auto records = snapshot.ScanRecords(resource::kInstanceAction.StatusShelf(), mesh::kAllRecords);
  if (!records) return Fail(records);
  std::vector<ActionSummary> actions;
  for (const mesh::Record& record : *records) {
    actions.push_back(Summarize(resource::Key::From(record.key), record.value));
  }
  return actions;
}

Result<std::optional<ActionSummary>> DescribeAction(mesh::Snapshot& snapshot, const resource::Key& key) {
  const auto stored = mesh::GetRecord(snapshot, resource::kInstanceAction.StatusShelf(), key.str());
  if (!stored) return Fail(stored);
  if (!*stored) return std::nullopt;
  return Summarize(key, **stored);
}

void to_json(Json& json, const ActionSummary& action) {
  json = {{"namespace", action.key.ns}, {"name", action.key.name}, {"status", action.status}};
}

std::string ActionText(const ActionSummary& action, Manifests manifests) {
  const auto& status = action.status;
  std::string text = Indented(fmt::format("{}: {} {}: {} ({})", action.key.str(), action.VerbText(),
                                          status.request.deployment, NameOf(status.phase), status.reason),
                              0);
  text += Indented(status.message, 2);
  if (status.record) text += Indented(RecordText(*status.record), 2);
  if (!status.workload.empty()) text += Indented("Workload: " + status.workload, 2);
  if (!status.image.empty()) text += Indented("Image: " + status.image, 2);
  if (!status.previous_image.empty()) text += Indented("Previous image: " + status.previous_image, 2);
  if (!status.plan.empty()) text += "  Plan:\n";
  for (const auto& object : status.plan) text += PlannedText(object, manifests);
  if (!status.steps.empty()) text += "  Steps:\n";
  for (const auto& step : status.steps) text += Indented(StepText(step), 4);
  return text;
}

}  // namespace weft::action
