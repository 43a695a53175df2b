#include "mesh/query_fields.h"

#include <simdjson.h>

#include <algorithm>
#include <cstdlib>

#include "base/json.h"
#include "base/time_text.h"

namespace weft::mesh {
namespace {

namespace ondemand = simdjson::ondemand;
using Keys = std::span<const std::string>;

// Calls visit(key, value) for each member, until it answers true.
template <class Value, class Visit>
bool AnyMember(Value& value, const Visit& visit) {
  ondemand::object object;
  if (value.get_object().get(object)) return false;
  for (auto member : object) {
    std::string_view key;
    ondemand::value child;
    if (member.unescaped_key().get(key) || member.value().get(child)) return false;
    if (visit(key, child)) return true;
  }
  return false;
}

template <class Value, class Visit>
bool AnyElement(Value& value, const Visit& visit) {
  ondemand::array array;
  if (value.get_array().get(array)) return false;
  for (auto element : array) {
    ondemand::value child;
    if (element.get(child)) return false;
    if (visit(child)) return true;
  }
  return false;
}

template <class Value>
bool AnyInJson(Value& value, Keys keys, const FieldReader::Test& test) {
  using enum ondemand::json_type;
  ondemand::json_type type{};
  if (value.type().get(type) || type == null) return false;
  if (type == array)
    return AnyElement(value, [&](ondemand::value& child) { return AnyInJson(child, keys, test); });
  if (!keys.empty()) {
    return type == object && AnyMember(value, [&](std::string_view key, ondemand::value& child) {
             return EqualsIgnoringCase(key, keys.front()) && AnyInJson(child, keys.subspan(1), test);
           });
  }
  if (type == object) return test({FieldValue::Kind::kObject, {}});
  std::string_view text;
  if (type == string ? value.get_string().get(text) : simdjson::to_json_string(value).get(text)) return false;
  return test({type == number ? FieldValue::Kind::kNumber : FieldValue::Kind::kText, text});
}

void AppendPart(std::string& parts, std::string_view part) { (parts += parts.empty() ? "" : ",") += part; }

template <class Value>
std::string ProjectJson(Value& value, const std::vector<Keys>& wanted) {
  if (std::ranges::any_of(wanted, &Keys::empty)) {
    std::string_view whole;
    return simdjson::to_json_string(value).get(whole) ? "" : std::string(whole);
  }
  ondemand::json_type type{};
  if (wanted.empty() || value.type().get(type)) return {};
  std::string parts;
  if (type == ondemand::json_type::array) {
    AnyElement(value, [&](ondemand::value& child) {
      if (const auto part = ProjectJson(child, wanted); !part.empty()) AppendPart(parts, part);
      return false;
    });
    return parts.empty() ? parts : '[' + parts + ']';
  }
  if (type != ondemand::json_type::object) return {};
  AnyMember(value, [&](std::string_view key, ondemand::value& child) {
    std::vector<Keys> below;
    for (const Keys keys : wanted) {
      if (EqualsIgnoringCase(key, keys.front())) below.push_back(keys.subspan(1));
    }
    if (const auto part = ProjectJson(child, below); !part.empty())
      AppendPart(parts, JsonString(key) + ':' + part);
    return false;
  });
  return parts.empty() ? parts : '{' + parts + '}';
}

}  // namespace

std::optional<long double> NumberIn(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789+-.eE") != std::string_view::npos)
    return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  const long double number = std::strtold(terminated.c_str(), &end);
  return *end == '\0' ? std::optional(number) : std::nullopt;
}

struct FieldReader::Parser {
  ondemand::parser parser;
  std::string padded;
  ondemand::document document;
  bool loaded = false;
};

FieldReader::FieldReader() = default;
FieldReader::~FieldReader() = default;

FieldReader::Parser& FieldReader::Load(const std::string& content) {
  if (!parser_) parser_ = std::make_unique<Parser>();
  Parser& p = *parser_;
  p.padded.assign(content).append(simdjson::SIMDJSON_PADDING, ' ');
  p.loaded = !p.parser.iterate(p.padded.data(), content.size(), p.padded.size()).get(p.document);
  return p;
}

bool FieldReader::Any(const StoredNode& stored, const FieldRef& field, const Test& test) {
  const auto text = [&](std::string_view value) {
    return !value.empty() && test({FieldValue::Kind::kText, value});
  };
  const auto number = [&](std::int64_t value) {
    return test({FieldValue::Kind::kNumber, std::to_string(value)});
  };
  const Node& node = stored.node;
  switch (field.name) {
    using enum FieldRef::Name;
    case kPath:
      return text(node.path.str());
    case kId:
      return text(node.path.id());
    case kNamespace:
      return text(node.path.Parent().str());
    case kNodeType:
      return text(node.type.str());
    case kName:
      return text(node.name);
    case kDescription:
      return text(node.description);
    case kCategory:
      return text(node.category);
    case kIcon:
      return text(node.icon);
    case kOrder:
      return node.order && number(*node.order);
    case kSyncBehavior:
      return text(NameOf(stored.claim));
    case kVersion:
      return number(stored.version);
    case kLastModified:
      return text(FormatMicroTime(stored.last_modified));
    case kLastModifiedBy:
      return text(stored.last_modified_by);
    case kContent:
      break;
  }
  Parser& parser = Load(node.content);
  return parser.loaded && AnyInJson(parser.document, field.keys, test);
}

std::string FieldReader::Project(const std::string& content, std::span<const FieldRef> fields) {
  std::vector<Keys> wanted;
  for (const FieldRef& field : fields) {
    if (field.name != FieldRef::Name::kContent) continue;
    if (field.keys.empty()) return content;
    wanted.emplace_back(field.keys);
  }
  if (wanted.empty()) return {};
  Parser& parser = Load(content);
  return parser.loaded ? ProjectJson(parser.document, wanted) : "";
}

}  // namespace weft::mesh
