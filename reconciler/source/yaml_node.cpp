
#include <algorithm>

#include "base/encoding.h"
#include "base/text.h"
#include "base/yaml_tree.h"
#include "mesh/access_rule.h"
#include "source/node_text.h"

namespace weft::source {
namespace {

using Keys = std::span<const std::string_view>;

bool IsAmong(std::string_view key, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return EqualsIgnoringCase(name, key); });
}

// A deployment record has two numbers, and the rest of its fields hold text at every depth.
bool IsRecordText(Keys keys) {
  return !keys.empty() && IsAmong(keys[0], {"namespace", "imageRepository", "pinnedImageTag", "healthPath",
                                            "host", "ingressClassName", "tlsSecret", "env", "envFromSecrets",
                                            "imagePullSecret", "resources", "volumes", "storageClass"});
}

bool IsGrantText(Keys keys) { return keys.size() == 1 && IsAmong(keys[0], {"accessObject"}); }

KeepsSpelling TextFieldsOf(std::string_view field, std::string_view type) {
  if (IsAmong(field, {"nodeType", "name", "description", "category", "icon"}))
    return [](Keys keys) { return keys.empty(); };
  if (EqualsIgnoringCase(type, "Hosting/Deployment")) return IsRecordText;
  if (EqualsIgnoringCase(type, mesh::kGrantType)) return IsGrantText;
  return {};
}

}  // namespace

Result<bool> RestateYaml(std::string_view text, NodeText& node) {
  const auto tree = YamlTree::Parse(text);
  if (!tree) return Fail(tree);
  const auto documents = tree->documents();
  if (std::ranges::none_of(documents, [](const YamlValue* root) { return root->Find("nodeType"); }))
    return false;
  if (documents.size() > 1) {
    return FailAtLine(kSyntax, documents[1]->line, "a second document; each node needs a file of its own");
  }
  if (!tree->convertible()) return Fail(tree->convertible());

  const auto type = Trim(documents[0]->Find("nodeType")->value->text);
  for (const auto& [key, line, value] : documents[0]->children) {
    AppendJson(node.Field(key, line), *value, TextFieldsOf(key, type));
  }
  return true;
}

}  // namespace weft::source
