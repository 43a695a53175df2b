#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "mesh/node.h"

namespace weft::mesh {

struct NodeObject {
  Node node;                                 // Without a path: where the object is decides that.
  bool declares_node = false;                // It has nodeType, id or $type.
  bool has_node_type = false;                // It has nodeType, even an empty one.
  std::optional<std::string> sync_behavior;  // As written, for a request. Files ignore it.
  std::vector<std::string> unknown_fields;   // Dropped, and worth a warning.
};

// The one mapping from a JSON object to a node, for files of every format and for the API. It keeps buffers
// between calls, so use one a thread.
class NodeReader {
 public:
  NodeReader();
  ~NodeReader();

  // For kFile, an object that does not declare a node is not checked further.
  enum class From { kFile, kRequest };
  // Nullopt for well-formed JSON that is not an object.
  Result<std::optional<NodeObject>> Read(std::string_view json, From from);

 private:
  struct Buffers;
  std::unique_ptr<Buffers> buffers_;
};

}  // namespace weft::mesh
