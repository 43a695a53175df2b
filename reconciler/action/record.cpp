#include "action/record.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "action/syntax.h"
#include "base/fields.h"
#include "resource/dns_name.h"
#include "resource/instance_action.h"

namespace weft::action {
namespace {

// What a text has to be, and the words for it.
struct TextRule {
  bool (*holds)(std::string_view);
  std::string_view what;
};

constexpr TextRule kLabelRule{resource::IsDnsLabel,
                              "a name of at most 63 lower-case letters, digits and hyphens"};
constexpr TextRule kObjectNameRule{resource::IsDnsName,
                                   "a name of lower-case letters, digits, hyphens and dots"};
constexpr TextRule kHostRule{IsHost, "a host name in lower case, without a scheme or a port"};
constexpr TextRule kRepositoryRule{IsImageRepository, "an image repository without a tag"};
constexpr TextRule kTagRule{resource::IsImageTag, "an image tag"};
constexpr TextRule kPathRule{IsAbsolutePath, "a path that starts with / and has no spaces"};
constexpr TextRule kQuantityRule{IsQuantity, "a quantity such as 8Gi, 500m or 2"};
constexpr TextRule kVariableRule{IsVariableName, "a variable name"};

void CheckText(Fields& fields, std::string_view name, std::string_view text, const TextRule& rule) {
  if (!rule.holds(text)) fields.Reject(name, fmt::format("{} is not {}", Quoted(text), rule.what));
}

std::string OptionalText(Fields& fields, std::string_view name, const TextRule& rule) {
  std::string text(Trim(fields.Text(name).value_or("")));
  if (!text.empty()) CheckText(fields, name, text, rule);
  return text;
}

std::string NeededText(Fields& fields, std::string_view name, const TextRule& rule) {
  std::string text = OptionalText(fields, name, rule);
  if (text.empty()) fields.Reject(name, "is required");
  return text;
}

void NoteIgnored(const Fields& fields, DeploymentRecord& record) {
  std::ranges::move(fields.Unknown(), std::back_inserter(record.ignored_fields));
}

std::map<std::string, std::string> ReadQuantities(Fields& resources, std::string_view name) {
  auto quantities = resources.TextMap(name);
  for (const auto& [resource, amount] : quantities) CheckText(resources, name, amount, kQuantityRule);
  return quantities;
}

void ReadContainer(Fields& fields, DeploymentRecord& record) {
  record.image_repository = NeededText(fields, "imageRepository", kRepositoryRule);
  record.pinned_tag = NeededText(fields, "pinnedImageTag", kTagRule);
  record.pull_secret = OptionalText(fields, "imagePullSecret", kObjectNameRule);
  record.http_port = fields.Integer("httpPort", 1, 65535).value_or(record.http_port);
  record.health_path = OptionalText(fields, "healthPath", kPathRule);
  record.env = fields.TextMap("env");
  for (const auto& [name, value] : record.env) CheckText(fields, "env", name, kVariableRule);
  record.env_secrets = fields.Texts("envFromSecrets");
  for (const auto& name : record.env_secrets) CheckText(fields, "envFromSecrets", name, kObjectNameRule);
  if (auto resources = fields.Object("resources")) {
    record.requests = ReadQuantities(*resources, "requests");
    record.limits = ReadQuantities(*resources, "limits");
    NoteIgnored(*resources, record);
  }
}

void ReadIngress(Fields& fields, DeploymentRecord& record) {
  record.host = OptionalText(fields, "host", kHostRule);
  record.ingress_class = OptionalText(fields, "ingressClassName", kObjectNameRule);
  record.tls_secret = OptionalText(fields, "tlsSecret", kObjectNameRule);
  if (!record.host.empty()) return;
  if (!record.ingress_class.empty()) record.ignored_fields.emplace_back("ingressClassName");
  if (!record.tls_secret.empty()) record.ignored_fields.emplace_back("tlsSecret");
}

void ReadVolumes(Fields& fields, DeploymentRecord& record) {
  std::set<std::string> names;
  std::set<std::string> mounts;
  for (Fields& item : fields.Objects("volumes")) {
    const Volume& volume = record.volumes.emplace_back(
        Volume{.name = NeededText(item, "name", kLabelRule),
               .mount_path = NeededText(item, "mountPath", kPathRule),
               .size = NeededText(item, "size", kQuantityRule),
               .storage_class = OptionalText(item, "storageClass", kObjectNameRule)});
    if (!names.insert(volume.name).second) item.Reject("name", "is used twice");
    if (!mounts.insert(volume.mount_path).second) item.Reject("mountPath", "is used twice");
    NoteIgnored(item, record);
  }
  if (record.volumes.size() > kMaxVolumes) {
    fields.Reject("volumes", fmt::format("a record has at most {}", kMaxVolumes));
  }
}

// Stored content no longer knows how a number was spelt, so the tag 2.10 would be read as 2.1, and text
// fields refuse numbers. In a quantity, as in `cpu: 0.5`, only the value matters.
void AllowNumericQuantities(Document& document) {
  for (const char* section : {"/resources/requests", "/resources/limits"}) {
    const Json::json_pointer pointer(section);
    if (!document.value->contains(pointer) || !document.value->at(pointer).is_object()) continue;
    for (const auto& item : document.value->at(pointer).items()) {
      if (item.value().is_number())
        document.spellings[(pointer / item.key()).to_string()] = item.value().dump();
    }
  }
}

Result<DeploymentRecord> ReadContent(const mesh::Node& node) {
  if (node.content.size() > kMaxRecordBytes) {
    return Fail(kLimitExceeded, fmt::format("its content is larger than {} KiB", kMaxRecordBytes >> 10));
  }
  DeploymentRecord record{.workload = {.name = FoldCase(node.path.id())}};
  if (!IsServiceName(record.workload.name)) {
    return Fail(kInvalidField,
                "its id names the Kubernetes objects, so it must start with a letter and have at most 63 "
                "letters, digits and hyphens");
  }
  auto content = ParseJson(node.content.empty() ? "{}" : node.content);
  if (!content) return Fail(content);
  Document document{.value = std::make_shared<Json>(std::move(*content))};
  AllowNumericQuantities(document);

  Fields fields(document);
  record.workload.ns = NeededText(fields, "namespace", kLabelRule);
  record.replicas = fields.Integer("replicas", 0, 10'000).value_or(record.replicas);
  ReadContainer(fields, record);
  ReadIngress(fields, record);
  ReadVolumes(fields, record);
  NoteIgnored(fields, record);
  if (const auto read = fields.Finish(); !read) return Fail(read);
  std::ranges::sort(record.ignored_fields);
  return record;
}

}  // namespace

Result<DeploymentRecord> ReadRecord(const mesh::Node& node) {
  auto record = ReadContent(node);
  if (record) return record;
  std::string why = record.error().message;
  if (why.ends_with("not number") || why.ends_with("not boolean")) why += "; put it in quotes";
  return Fail(kInvalidRecord, fmt::format("the record {} is invalid: {}", node.path.str(), why));
}

}  // namespace weft::action
