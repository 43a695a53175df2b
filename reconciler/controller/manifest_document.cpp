#include "controller/manifest_document.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/base64.h"
#include "base/fields.h"
#include "base/text.h"
#include "resource/dns_name.h"

namespace weft::controller {
namespace {

// However its key is capitalised or its value padded: this only decides whether a document is meant for us.
std::string_view LooseText(const Json& mapping, std::string_view key) {
  if (!mapping.is_object()) return {};
  for (const auto& item : mapping.items()) {
    if (item.value().is_string() && EqualsIgnoringCase(Trim(item.key()), key)) {
      return Trim(item.value().get_ref<const std::string&>());
    }
  }
  return {};
}

template <class Value>
auto EntriesBelow(const std::map<std::string, Value, std::less<>>& places, const std::string& pointer) {
  std::map<std::string, Value, std::less<>> below;
  const std::string prefix = pointer + '/';
  for (auto it = places.lower_bound(prefix); it != places.end() && it->first.starts_with(prefix); ++it) {
    below.emplace(it->first.substr(pointer.size()), it->second);
  }
  return below;
}

// Names follow Kubernetes's rules, so that what works here can be applied to a cluster.
void ReadMetadata(Fields& top, resource::Manifest& manifest) {
  auto metadata = top.Object("metadata");
  if (!metadata) return;
  manifest.key.name = metadata->Text("name").value_or("");
  manifest.key.ns = metadata->Text("namespace").value_or("");
  manifest.annotations.merge(metadata->TextMap("annotations"));
  // These mean something only to a cluster.
  metadata->TextMap("labels");
  metadata->Texts("finalizers");
  for (const char* name : {"uid", "resourceVersion", "generation", "creationTimestamp"}) metadata->Text(name);
  for (const char* name : {"managedFields", "ownerReferences"}) metadata->Objects(name);
  metadata->RejectUnknown();

  auto& [ns, name] = manifest.key;
  metadata->RequiredText("name");
  if (!resource::IsDnsName(name)) {
    metadata->Reject("name", Quoted(name) + " must be at most 253 lower-case letters, digits, '-' and '.', " +
                                 "with a letter or digit at each end");
  }
  if (ns.empty()) ns = resource::kDefaultNamespace;
  if (!resource::IsDnsLabel(ns)) {
    metadata->Reject("namespace", Quoted(ns) + " must be at most 63 lower-case letters, digits and '-', " +
                                      "with a letter or digit at each end");
  }
}

void ExpectText(Fields& top, std::string_view field, const std::vector<std::string>& allowed) {
  const auto text = top.Text(field);
  if (text && std::ranges::find(allowed, *text) != allowed.end()) return;
  top.Reject(field, "expected " + Join(allowed, " or ") + (text ? ", not " + Quoted(*text) : ""));
}

// No message here may quote a value.
resource::Secret ReadSecret(Fields& top) {
  ExpectText(top, "apiVersion", {"v1"});
  ExpectText(top, "kind", {"Secret"});
  top.Text("type");
  top.Flag("immutable");
  resource::Secret secret;
  for (const auto& [name, encoded] : top.TextMap("data")) {
    const auto decoded = DecodeBase64(encoded);
    if (!decoded) top.Object("data")->Reject(name, "is not base64; plain text goes under stringData");
    secret[name] = decoded.value_or("");
  }
  for (const auto& [name, text] : top.TextMap("stringData")) secret[name] = text;
  return secret;
}

void ReadOwnHeader(Fields& top, std::span<const DirectoryKind> kinds) {
  std::vector<std::string> names;
  for (const DirectoryKind& own : kinds) names.emplace_back(own.kind->name);
  ExpectText(top, "apiVersion", {std::string(resource::kApiVersion)});
  ExpectText(top, "kind", names);
  top.Object("spec");
  top.Object("status");
}

}  // namespace

std::vector<Document> Unlisted(Document document) {
  std::vector<Document> documents;
  Json& value = *document.value;
  if (!LooseText(value, "kind").ends_with("List") || !value.contains("items") || !value["items"].is_array()) {
    documents.push_back(std::move(document));
    return documents;
  }
  for (Json& item : value["items"]) {
    const std::string pointer = "/items/" + std::to_string(documents.size());
    documents.push_back({std::make_shared<Json>(std::move(item)), EntriesBelow(document.spellings, pointer),
                         EntriesBelow(document.lines, pointer)});
  }
  return documents;
}

Result<std::optional<Declaration>> ReadDeclaration(Document document, const std::filesystem::path& file,
                                                   std::span<const DirectoryKind> kinds) {
  const std::string_view kind = LooseText(*document.value, "kind");
  const std::string_view version = LooseText(*document.value, "apiVersion");
  const auto own = std::ranges::find_if(
      kinds, [&](const DirectoryKind& each) { return EqualsIgnoringCase(each.kind->name, kind); });
  const bool is_own =
      own != kinds.end() || EqualsIgnoringCase(version.substr(0, version.find('/')), resource::kGroup);
  const bool is_secret = !is_own && EqualsIgnoringCase(kind, "Secret") && !version.contains('/');
  if (!is_own && !is_secret) return std::nullopt;

  Declaration declared;
  declared.manifest.file = file;
  declared.manifest.document = std::make_shared<const Document>(std::move(document));
  Fields top(*declared.manifest.document, file);
  if (is_secret) {
    declared.secret = ReadSecret(top);
  } else {
    ReadOwnHeader(top, kinds);
  }
  ReadMetadata(top, declared.manifest);
  // A command answers for its own stray fields, in its status.
  if (own == kinds.end() || !own->runs_once) top.RejectUnknown();
  if (!top.Object("metadata")) top.Reject("metadata", "is required");
  if (const auto read = top.Finish(); !read) return Fail(read);
  if (!is_secret) declared.kind = own->kind;
  return declared;
}

}  // namespace weft::controller
