#include "mesh/node.h"

#include <simdjson.h>

#include "base/json.h"

namespace weft::mesh {

bool SaysTheSame(const Node& a, const Node& b) {
  return a.path.str() == b.path.str() && a.type.str() == b.type.str() && a.name == b.name &&
         a.description == b.description && a.category == b.category && a.icon == b.icon &&
         a.order == b.order && SameJson(a.content, b.content);
}

bool IsTypeDefinition(const Node& node) {
  if (EqualsIgnoringCase(node.type.str(), "NodeType")) return true;
  constexpr std::string_view kMarker = "NodeTypeDefinition";
  if (!node.content.contains(kMarker)) return false;
  simdjson::ondemand::parser parser;
  const simdjson::padded_string content(node.content);
  auto document = parser.iterate(content);
  std::string_view type;
  return document["$type"].get(type) == simdjson::SUCCESS && type == kMarker;
}

}  // namespace weft::mesh
