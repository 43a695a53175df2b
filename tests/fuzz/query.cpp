#include "mesh/query.h"

#include "base/json.h"
#include "tests/fuzz/fuzz.h"

void weft::fuzz::Check(std::string_view input) {
  static const mesh::StoredNode kNode{.node = {.path = mesh::Path::Trusted("A/b"),
                                               .name = "aab",
                                               .order = 1,
                                               .content = R"({"a":{"b":[1,"x",null]},"c":1.5,"d":true})"}};
  const auto query = mesh::ParseQuery(input);
  if (!Accepted(query)) return;
  const std::string text = mesh::FormatQuery(*query);
  const auto again = mesh::ParseQuery(text);
  Require(again && mesh::FormatQuery(*again) == text);
  Require(mesh::Matches(*query, kNode) == mesh::Matches(*again, kNode));
  Require(CheckJson(mesh::NodeJson(kNode, query->select)).has_value());
}
