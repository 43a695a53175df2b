#include "source/node_render.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/encoding.h"
#include "base/json.h"
#include "base/yaml.h"
#include "base/yaml_tree.h"
#include "mesh/json_text.h"
#include "source/format.h"
#include "source/node_text.h"
#include "source/text_edit.h"

namespace weft::source {
namespace {

// Ways to write a node, the best first. None has to be right, since each is read back.
using Drafts = std::vector<std::string>;

// Names, and values as JSON. A field that is absent has an empty value.
using NodeFields = std::vector<std::pair<std::string, std::string>>;

// The file that is replaced, and what it says.
struct Previous {
  std::string_view text;
  mesh::Node node;
};

// Without nodeType, even a null one, a file would be no node.
NodeFields FieldsOf(const mesh::Node& node) {
  const auto text = [](const std::string& value) { return value.empty() ? value : JsonString(value); };
  return {{"nodeType", node.type.empty() ? "null" : JsonString(node.type.str())},
          {"name", text(node.name)},
          {"description", text(node.description)},
          {"category", text(node.category)},
          {"icon", text(node.icon)},
          {"order", node.order ? std::to_string(*node.order) : ""},
          {"content", node.content}};
}

std::string ObjectText(const NodeFields& fields) {
  std::string json = "{";
  for (const auto& [name, value] : fields) {
    if (!value.empty())
      json.append(json.size() > 1 ? "," : "").append(JsonString(name)).append(":").append(value);
  }
  return json + '}';
}

std::string YamlText(const NodeFields& fields) {
  std::string yaml;
  for (const auto& [name, value] : fields) {
    if (!value.empty()) yaml += DumpYaml(Json::object({{name, Json::parse(value)}}));
  }
  return yaml;
}

// The previous text with its changes, then written anew under its comments, and then without them.
Drafts DataDrafts(const mesh::Node& node, const Previous* previous, const std::string& anew, SetValue set,
                  std::string (*comments)(std::string_view)) {
  if (!previous) return {anew};
  Drafts drafts{comments(previous->text) + anew, anew};
  auto edited =
      EditText(previous->text, ObjectText(FieldsOf(previous->node)), ObjectText(FieldsOf(node)), set);
  if (edited) drafts.insert(drafts.begin(), std::move(*edited));
  return drafts;
}

Drafts JsonDrafts(const mesh::Node& node, const Previous* previous) {
  NodeFields fields = FieldsOf(node);
  if (node.type.empty()) fields.erase(fields.begin());
  fields.emplace(fields.begin(), "id", JsonString(node.path.id()));
  const std::string json = ObjectText(fields);
  const bool small = json.size() <= mesh::kLargestIndentedJson;
  Drafts drafts =
      DataDrafts(node, previous, small ? mesh::IndentedJson(json) + '\n' : json, SetInJson, JsonComments);
  if (small) drafts.push_back(json);
  return drafts;
}

// The content, if it is an object with text at `key`.
std::optional<Json> ContentWithText(const mesh::Node& node, std::string_view type, const std::string& key) {
  if (!node.content.contains(type)) return std::nullopt;
  auto content = ParseJson(node.content);
  if (!content || !content->is_object() || !(*content)[key].is_string()) return std::nullopt;
  return std::optional<Json>(std::in_place, std::move(*content));
}

// The body under the previous heading, alone, and under the new heading.
Drafts HeadedDrafts(std::string_view previous, const std::optional<Heading>& old, const std::string& heading,
                    const std::string& body) {
  Drafts drafts{body, heading + '\n' + body};
  if (old && old->body)
    drafts.insert(drafts.begin(), std::string(previous.begin(), old->body->begin()) + body);
  return drafts;
}

std::string Capitalised(std::string key) {
  if (!key.empty() && key[0] >= 'a' && key[0] <= 'z') key[0] = static_cast<char>(key[0] - 'a' + 'A');
  return key;
}

// `keys` is the front matter whose spelling to follow.
NodeFields FrontMatterOf(const mesh::Node& node, const YamlValue& keys) {
  NodeFields fields;
  for (auto& [name, value] : FieldsOf(node)) {
    if (name != "content") fields.emplace_back(Capitalised(std::string(FrontMatterKey(keys, name))), value);
  }
  for (const mesh::JsonPart& member : mesh::PartsOf(node.content)) {
    const std::string name = member.Name();
    if (name != "content" && name != "$type") fields.emplace_back(Capitalised(name), member.value);
  }
  return fields;
}

// The previous page up to its body, with what changed in its front matter.
std::optional<std::string> EditedFrontMatter(const mesh::Node& node, const Previous& previous) {
  const auto old = FindFrontMatter(previous.text);
  if (!old || !old->body) return std::nullopt;
  const auto tree = YamlTree::Parse(old->text);
  if (!tree || tree->documents().empty()) return std::nullopt;
  const YamlValue& keys = *tree->documents().front();
  const auto edited = EditText(old->text, ObjectText(FrontMatterOf(previous.node, keys)),
                               ObjectText(FrontMatterOf(node, keys)), SetInYaml);
  if (!edited) return std::nullopt;
  return std::string(previous.text.begin(), old->text.begin()) + *edited +
         std::string(old->text.end(), old->body->begin());
}

Drafts MarkdownDrafts(const mesh::Node& node, const Previous* previous) {
  const auto content = ContentWithText(node, "MarkdownContent", "content");
  if (!content) return {};
  const std::string body = content->at("content");
  const std::string_view text = previous ? previous->text : "";
  const auto old = FindFrontMatter(text);
  const std::string comments = old && old->body ? YamlComments(old->text) : "";
  Drafts drafts =
      HeadedDrafts(text, old, "---\n" + comments + YamlText(FrontMatterOf(node, {})) + "---\n", body);
  if (const auto edited = previous ? EditedFrontMatter(node, *previous) : std::nullopt) {
    drafts.insert(drafts.begin(), *edited + body);
  }
  return drafts;
}

Drafts CodeDrafts(const mesh::Node& node, std::string_view previous) {
  const auto content = ContentWithText(node, "CodeConfiguration", "code");
  if (!content) return {};
  std::string heading =
      fmt::format("// <meshweaver>\n// Id: {}\n// DisplayName: {}\n", node.path.id(), node.name);
  if (node.type.str() != "Code") heading += fmt::format("// NodeType: {}\n", node.type.str());
  return HeadedDrafts(previous, FindCodeHeader(previous), heading + "// </meshweaver>\n",
                      content->at("code"));
}

Drafts DraftsOf(Format format, const mesh::Node& node, const Previous* previous) {
  switch (format) {
    case Format::kJson:
      return JsonDrafts(node, previous);
    case Format::kYaml:
      return DataDrafts(node, previous, YamlText(FieldsOf(node)), SetInYaml, YamlComments);
    case Format::kMarkdown:
      return MarkdownDrafts(node, previous);
    case Format::kCode:
      return CodeDrafts(node, previous ? previous->text : "");
  }
  std::unreachable();
}

std::string WithCrlf(std::string_view text) {
  std::string converted;
  for (const char c : text) {
    if (c == '\n') converted += '\r';
    converted += c;
  }
  return converted;
}

}  // namespace

std::optional<std::string> RenderNodeFile(NodeFileParser& parser, std::string_view file_name,
                                          const mesh::Node& node, std::string_view previous) {
  const auto format = FormatOf(file_name);
  if (!format) return std::nullopt;
  std::string buffer;
  std::optional<Previous> replaced;
  if (auto old = previous.empty() ? std::nullopt : parser.Parse(file_name, node.path, previous);
      old && *old) {
    replaced = {WithLineFeeds(WithoutBom(previous), buffer), std::move((*old)->node)};
  }
  for (std::string& draft : DraftsOf(*format, node, replaced ? &*replaced : nullptr)) {
    if (previous.contains("\r\n")) draft = WithCrlf(draft);
    draft.insert(0, previous, 0, previous.size() - WithoutBom(previous).size());
    const auto read = parser.Parse(file_name, node.path, draft);
    if (read && *read && mesh::SaysTheSame((*read)->node, node)) return std::move(draft);
  }
  return std::nullopt;
}

}  // namespace weft::source
