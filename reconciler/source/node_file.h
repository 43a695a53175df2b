#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "mesh/node.h"

namespace weft::source {

inline constexpr Reason kLfsPointer{"LfsPointer"};

// Raised whenever a release reads the same file differently, so that every source compares everything again.
inline constexpr int kReadingRules = 1;

struct NodeFile {
  mesh::Node node;
  std::vector<std::string> unknown_fields;  // The report has one warning for each name.
  std::vector<std::string> warnings;        // About this file, without its name.
};

// Turns files into nodes, by their extension. It keeps buffers between calls, so use one a thread.
class NodeFileParser {
 public:
  NodeFileParser();
  ~NodeFileParser();

  // A node, nullopt for a file that is not one, or why the file is invalid. A root gets its default type
  // here, and an access rule is checked: JSON or YAML at a rule's path that is not a node is invalid, never
  // skipped.
  Result<std::optional<NodeFile>> Parse(std::string_view file_name, const mesh::Path& path,
                                        std::string_view bytes);

 private:
  struct Buffers;
  std::unique_ptr<Buffers> buffers_;
};

}  // namespace weft::source
