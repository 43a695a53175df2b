#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"
#include "base/yaml_tree.h"
#include "source/node_text.h"

namespace weft::source {
namespace {

struct PageField {
  std::string_view name;
  std::string_view other_name;  // Serves when the first is absent or empty.
};
constexpr auto kPageFields = std::to_array<PageField>({{"nodeType"},
                                                       {"name", "title"},
                                                       {"description", "abstract"},
                                                       {"icon", "thumbnail"},
                                                       {"category"},
                                                       {"order"}});

bool IsFence(std::string_view line) { return line == "---"; }

bool SaysSomething(const YamlValue::Child* child) {
  using enum YamlValue::Kind;
  return child && child->value->kind != kNull && (child->value->kind != kText || !child->value->text.empty());
}

// A top-level `Key: value` line.
std::optional<std::pair<std::string_view, std::string_view>> PlainEntry(std::string_view line) {
  const auto colon = line.find(':');
  if (colon == 0 || colon == std::string_view::npos || line.find_first_of(" \t#-") == 0) return std::nullopt;
  return std::pair(Trim(line.substr(0, colon)), Trim(line.substr(colon + 1)));
}

// Restates the `Key: value` lines of front matter as valid YAML, each on its own line still.
std::string PlainLinesAsYaml(std::string_view text) {
  std::string yaml;
  while (!text.empty()) {
    if (const auto entry = PlainEntry(TakeLine(text))) {
      auto [key, value] = *entry;
      const bool quoted =
          value.size() > 1 && value.find_first_of("\"'") == 0 && value.find(value[0], 1) == value.size() - 1;
      if (quoted) value = value.substr(1, value.size() - 2);
      const bool bare = !quoted && KindOfBare(value) != YamlValue::Kind::kText;
      yaml += fmt::format("{}: {}", JsonString(key), bare ? std::string(value) : JsonString(value));
    }
    yaml += '\n';
  }
  return yaml;
}

// Nullopt when what stands between the fences is prose, which makes them horizontal rules.
Result<std::optional<YamlTree>> ParseFrontMatter(const Heading& heading, NodeText& node) {
  auto tree = YamlTree::Parse(heading.text, heading.first_line);
  const Result<> verdict = tree ? tree->convertible() : Fail(tree);
  if (!verdict && verdict.error().reason != kSyntax) return Fail(verdict);
  if (verdict) {
    const auto documents = tree->documents();
    if (documents.empty() || (documents.size() == 1 && documents[0]->kind == YamlValue::Kind::kMapping)) {
      return std::move(*tree);
    }
  }
  tree = YamlTree::Parse(PlainLinesAsYaml(heading.text), heading.first_line);
  if (!tree) return Fail(tree);
  // Prose has colons too, but hardly after the name of a field.
  const auto has_field = [&](const PageField& field) {
    return tree->documents()[0]->Find(field.name) || tree->documents()[0]->Find(field.other_name);
  };
  if (tree->documents().empty() || (verdict && std::ranges::none_of(kPageFields, has_field)))
    return std::nullopt;
  node.warnings.push_back(
      fmt::format("the front matter is not valid YAML ({}), so only its top-level Key: value lines were read",
                  verdict ? "a colon needs a space after it" : verdict.error().message));
  return std::move(*tree);
}

// Gives the node the field that this key stands for, and says whether there is one.
Result<bool> RestatePageField(const YamlValue& keys, const YamlValue::Child& child, NodeText& node) {
  const auto field = std::ranges::find_if(kPageFields, [&](const PageField& known) {
    return EqualsIgnoringCase(child.key, known.name) ||
           (!known.other_name.empty() && EqualsIgnoringCase(child.key, known.other_name) &&
            !SaysSomething(keys.Find(known.name)));
  });
  if (field == kPageFields.end()) return false;
  if (keys.Find(child.key) != &child) {
    return FailAtLine(kRepeatedKey, child.line, fmt::format("the key {} is repeated", Quoted(child.key)));
  }
  if (!SaysSomething(&child)) return true;
  std::string& json = node.Field(field->name, child.line);
  if (field->name == "order" && child.value->kind == YamlValue::Kind::kText) {
    // Many pages quote every value.
    AppendJson(json, {.kind = KindOfBare(child.value->text), .text = child.value->text});
  } else {
    AppendJson(json, *child.value, [&](auto below) { return below.empty() && field->name != "order"; });
  }
  return true;
}

Result<> RestatePage(const YamlValue& keys, std::string_view body, const mesh::Path& path, NodeText& node) {
  std::string others;
  std::set<std::string> other_keys;
  for (const auto& child : keys.children) {
    const auto is_field = RestatePageField(keys, child, node);
    if (!is_field) return Fail(is_field);
    if (*is_field) continue;
    std::string key = child.key;
    if (!key.empty()) key[0] = FoldCase(key[0]);
    if (key == "content" || key == "$type") {
      node.warnings.push_back(fmt::format("line {}: the key {} is dropped, since every page has its own",
                                          child.line, Quoted(child.key)));
      continue;
    }
    others += ',';
    AppendJsonString(others, key);
    AppendJson(others += ':', *child.value);
    if (!other_keys.insert(std::move(key)).second) {
      return FailAtLine(kRepeatedKey, child.line, fmt::format("the key {} is repeated", Quoted(child.key)));
    }
  }
  if (!SaysSomething(keys.Find("nodeType"))) node.TextField("nodeType", "Markdown");
  if (!SaysSomething(keys.Find("name")) && !SaysSomething(keys.Find("title")))
    node.TextField("name", path.id());
  std::string& json = node.Field("content");
  json += R"({"$type":"MarkdownContent","content":)";
  AppendJsonString(json, body);
  json += others;
  json += '}';
  return {};
}

}  // namespace

std::optional<Heading> FindFrontMatter(std::string_view text) { return FindHeading(text, IsFence, IsFence); }

std::string_view FrontMatterKey(const YamlValue& keys, std::string_view field) {
  const std::string_view other = std::ranges::find(kPageFields, field, &PageField::name)->other_name;
  return !other.empty() && keys.Find(other) && !SaysSomething(keys.Find(field)) ? other : field;
}

Result<> RestateMarkdown(std::string_view text, const mesh::Path& path, NodeText& node) {
  const YamlValue no_keys;
  const auto heading = FindFrontMatter(text);
  if (heading && heading->body) {
    const auto tree = ParseFrontMatter(*heading, node);
    if (!tree) return Fail(tree);
    if (*tree) {
      const auto documents = (*tree)->documents();
      return RestatePage(documents.empty() ? no_keys : *documents[0], *heading->body, path, node);
    }
  } else if (heading && PlainEntry(heading->text.substr(0, heading->text.find('\n')))) {
    node.warnings.emplace_back(
        "the front matter has no closing --- line, so it was read as part of the page");
  }
  return RestatePage(no_keys, text, path, node);
}

}  // namespace weft::source
