#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mesh/node.h"
#include "source/node_file.h"

namespace weft::source {

// The text of a file of this name that `parser` reads as this node; nullopt when its format cannot say that.
// `previous` is the valid node file that it replaces, or empty. Only what differs is changed in it, where
// that can be done.
std::optional<std::string> RenderNodeFile(NodeFileParser& parser, std::string_view file_name,
                                          const mesh::Node& node, std::string_view previous = {});

}  // namespace weft::source
