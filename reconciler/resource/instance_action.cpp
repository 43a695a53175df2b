#include "resource/instance_action.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/fields.h"
#include "resource/sync_source.h"

namespace weft::resource {
namespace {

ActionRequest ReadRequestFields(Fields& fields) {
  return {.verb = fields.Choice<Verb>("requestedAction"),
          .deployment = std::string(Trim(fields.Text("deployment").value_or(""))),
          .dry_run = fields.Flag("dryRun").value_or(false)};
}

void CheckVerbFields(Fields& fields, const InstanceActionSpec& spec) {
  if (spec.image_tag && spec.verb != Verb::kRoll) fields.Reject("imageTag", "is only for Roll");
  if (spec.image_tag && !IsImageTag(*spec.image_tag)) {
    fields.Reject("imageTag", Quoted(*spec.image_tag) + " is not an image tag");
  }
  if (spec.verb == Verb::kTeardown) return;
  if (spec.confirmation) fields.Reject("confirmation", "is only for Teardown");
  if (spec.delete_volumes) fields.Reject("deleteVolumes", "is only for Teardown");
}

InstanceActionSpec ReadActionFields(Fields& fields) {
  const ActionRequest request = ReadRequestFields(fields);
  InstanceActionSpec spec{.deployment = request.deployment, .dry_run = request.dry_run};
  spec.verb = request.verb.value_or(spec.verb);
  spec.timeout = fields.Span("timeout").value_or(spec.timeout);
  spec.not_after = fields.Time("notAfter");
  spec.image_tag = fields.Text("imageTag");
  spec.confirmation = fields.Text("confirmation");
  spec.delete_volumes = fields.Flag("deleteVolumes").value_or(false);
  fields.RejectUnknown();
  if (!request.verb) fields.Reject("requestedAction", "is required");
  if (spec.deployment.empty()) fields.Reject("deployment", "is required");
  if (spec.timeout <= Duration::zero()) fields.Reject("timeout", "must be longer than zero");
  CheckVerbFields(fields, spec);
  return spec;
}

// A dryRun that has lost its indentation or its value must not leave a real action behind.
void RejectStrayFields(Fields& top, const Json& document) {
  constexpr std::array<std::string_view, 5> kEnvelope{"apiVersion", "kind", "metadata", "spec", "status"};
  for (const auto& item : document.items()) {
    if (std::ranges::count(kEnvelope, item.key()) == 0) {
      top.Reject(item.key(), "unknown field; an action's fields go under spec");
    }
  }
  const Json::json_pointer dry_run("/spec/dryRun");
  if (document.contains(dry_run) && document.at(dry_run).is_null()) {
    top.Object("spec")->Reject("dryRun", "has no value; give true or false");
  }
}

}  // namespace

const Kind kInstanceAction{.name = "InstanceAction", .plural = "instanceactions"};

Result<InstanceActionSpec> ReadInstanceActionSpec(const Manifest& manifest) {
  Fields top(*manifest.document, manifest.file);
  auto fields = top.Object("spec");
  if (!fields) top.Reject("spec", "is required");
  RejectStrayFields(top, *manifest.document->value);
  InstanceActionSpec spec = fields ? ReadActionFields(*fields) : InstanceActionSpec();
  if (const auto read = top.Finish(); !read) return Fail(kInvalidSpec, read.error().message);
  return spec;
}

ActionRequest ReadActionRequest(const Manifest& manifest) {
  auto fields = Fields(*manifest.document).Object("spec");
  return fields ? ReadRequestFields(*fields) : ActionRequest();
}

bool IsImageTag(std::string_view text) {
  constexpr std::string_view kDigestMark = "@sha256:";
  if (const auto mark = text.find(kDigestMark); mark != std::string_view::npos) {
    const auto digest = text.substr(mark + kDigestMark.size());
    if (digest.size() != 64 || digest.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
      return false;
    }
    text = text.substr(0, mark);
  }
  return !text.empty() && text.size() <= 128 && text.front() != '.' && text.front() != '-' &&
         FoldCase(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-") == std::string::npos;
}

}  // namespace weft::resource
