#pragma once

#include <algorithm>

#include "base/json.h"
#include "source/node_render.h"
#include "tests/fuzz/fuzz.h"

namespace weft::fuzz {

// A node that a file gives is fit to store, and can be exported over that file, or else as JSON.
inline void CheckNodeFile(std::string_view name, std::string_view bytes) {
  static source::NodeFileParser parser;
  Accepted(parser.Parse(name, mesh::Path::Trusted("P/_Access/a"), bytes));
  Accepted(parser.Parse(name, mesh::Path::Trusted("P/_Policy"), bytes));
  const auto file = parser.Parse(name, mesh::Path::Trusted("P/a"), bytes);
  if (!Accepted(file) || !*file) return;
  const mesh::Node& node = (*file)->node;
  for (const auto* text : {&node.name, &node.description, &node.category, &node.icon, &node.content}) {
    Require(IsUtf8(*text) && !text->contains('\0'));
  }
  Require(node.content.empty() || CheckJson(node.content).has_value());
  mesh::Node edited = node;
  edited.name += "!";
  edited.icon.clear();
  std::ranges::replace(edited.content, '2', '1');  // Downwards, so that an integer stays within 64 bits.
  if (!CheckJson(edited.content)) edited.content = node.content;
  for (const mesh::Node& each : {node, edited}) {
    Require(source::RenderNodeFile(parser, name, each, bytes) ||
            source::RenderNodeFile(parser, "a.json", each));
  }
}

}  // namespace weft::fuzz
