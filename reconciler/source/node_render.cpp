#include "source/node_render.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/encoding.h"
#include "base/json.h"
#include "base/yaml.h"
#include "mesh/json_text.h"
#include "source/format.h"
#include "source/node_text.h"

namespace weft::source {
namespace {

// Ways to write a node, the best first. None has to be right, since each is read back.
using Drafts = std::vector<std::string>;

// Each field's name, and its value as JSON, which is empty when the node lacks it.
std::vector<std::pair<std::string, std::string>> FieldsOf(const mesh::Node& node) {
  const auto text = [](const std::string& value) { return value.empty() ? value : JsonString(value); };
  return {{"nodeType", text(node.type.str())},
          {"name", text(node.name)},
          {"description", text(node.description)},
          {"category", text(node.category)},
          {"icon", text(node.icon)},
          {"order", node.order ? std::to_string(*node.order) : ""},
          {"content", node.content}};
}

std::string ObjectText(const mesh::JsonMembers& members) {
  std::string json = "{";
  for (const auto& [key, value] : members) {
    if (!value.empty()) json.append(json.size() > 1 ? "," : "").append(key).append(":").append(value);
  }
  return json + '}';
}

Drafts JsonDrafts(const mesh::Node& node, std::string_view previous) {
  auto members = mesh::MembersOf(mesh::MinifiedJson(mesh::StrictJson(previous)));
  const auto set = [&](std::string_view name, std::string value) {
    const std::string key = JsonString(name);
    const auto known =
        std::ranges::find_if(members, [&](const auto& m) { return EqualsIgnoringCase(m.first, key); });
    (known == members.end() ? members.emplace_back(key, "") : *known).second = std::move(value);
  };
  if (previous.empty() || node.type.empty()) set("id", JsonString(node.path.id()));
  for (auto& [name, value] : FieldsOf(node)) set(name, std::move(value));
  const std::string json = ObjectText(members);
  // Indentation multiplies the size of deep content.
  constexpr std::size_t kLargestIndented = std::size_t{1} << 20;
  if (json.size() > kLargestIndented) return {json};
  return {mesh::IndentedJson(json) + '\n', json};
}

std::string YamlField(const std::string& name, const Json& value) {
  return DumpYaml(Json::object({{name, value}}));
}

Drafts YamlDrafts(const mesh::Node& node) {
  std::string yaml = node.type.empty() ? "nodeType:\n" : "";
  for (const auto& [name, json] : FieldsOf(node)) {
    if (const auto value = ParseJson(json)) yaml += YamlField(name, *value);
  }
  return {yaml};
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

Drafts MarkdownDrafts(const mesh::Node& node, std::string_view previous) {
  const auto content = ContentWithText(node, "MarkdownContent", "content");
  if (!content) return {};
  std::string heading = "---\n";
  for (const auto& [name, json] : FieldsOf(node)) {
    if (name != "content" && !json.empty()) heading += YamlField(Capitalised(name), Json::parse(json));
  }
  for (const auto& item : content->items()) {
    if (item.key() != "content" && item.key() != "$type")
      heading += YamlField(Capitalised(item.key()), item.value());
  }
  return HeadedDrafts(previous, FindFrontMatter(previous), heading + "---\n", content->at("content"));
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

Drafts DraftsOf(Format format, const mesh::Node& node, std::string_view previous) {
  switch (format) {
    case Format::kJson:
      return JsonDrafts(node, previous);
    case Format::kYaml:
      return YamlDrafts(node);
    case Format::kMarkdown:
      return MarkdownDrafts(node, previous);
    case Format::kCode:
      return CodeDrafts(node, previous);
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
  for (std::string& draft : DraftsOf(*format, node, WithLineFeeds(WithoutBom(previous), buffer))) {
    if (previous.contains("\r\n")) draft = WithCrlf(draft);
    const auto read = parser.Parse(file_name, node.path, draft);
    if (read && *read && mesh::SaysTheSame((*read)->node, node)) return std::move(draft);
  }
  return std::nullopt;
}

}  // namespace weft::source
