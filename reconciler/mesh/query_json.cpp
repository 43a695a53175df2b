#include <algorithm>

#include "base/json.h"
#include "mesh/query.h"
#include "mesh/query_fields.h"

namespace weft::mesh {

std::string NodeJson(const StoredNode& stored, std::span<const FieldRef> select) {
  using Name = FieldRef::Name;
  std::string json = "{";
  json.reserve(512 + (select.empty() ? stored.node.content.size() : 0));
  const auto begin_member = [&](Name name) -> std::string& {
    return json.append(json.size() == 1 ? "\"" : ",\"").append(NameOf(name)).append("\":");
  };
  const FieldReader::Test append = [&](const FieldValue& value) {
    if (value.kind == FieldValue::Kind::kNumber) {
      json += value.text;
    } else {
      AppendJsonString(json, value.text);
    }
    return true;
  };

  FieldReader reader;
  for (int index = 0; index < std::to_underlying(Name::kContent); ++index) {
    const auto name = static_cast<Name>(index);
    if (!select.empty() && std::ranges::count(select, name, &FieldRef::name) == 0) continue;
    const std::size_t before = json.size();
    begin_member(name);
    if (!reader.Any(stored, {name}, append)) json.resize(before);
  }
  const std::string part = reader.Project(stored.node.content, select);
  if (const std::string& content = select.empty() ? stored.node.content : part; !content.empty()) {
    begin_member(Name::kContent) += content;
  }
  json += '}';
  return json;
}

}  // namespace weft::mesh
