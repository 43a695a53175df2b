#pragma once

#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include "mesh/store.h"
#include "store/session.h"

namespace weft::store {

// The columns of weft_nodes that are written, in the order of NodeValues. A key is a lower-cased path.
inline constexpr std::string_view kWrittenColumns =
    "path_key, type_key, path, node_type, name, description, category, icon, sort_order, version, modified, "
    "modified_by, owner, file, blob_id, claim, edited, content";
inline constexpr std::size_t kWrittenColumnCount = 18;

// Statement parameters, with the memory for those that are computed.
class Values {
 public:
  explicit Values(std::size_t expected = 4) { values_.reserve(expected); }

  void Add(Value value) { values_.push_back(value); }
  void AddKey(const mesh::Path& path);
  void AddNode(const mesh::StoredNode& stored);  // The node must outlive this.

  [[nodiscard]] std::span<const Value> all() const { return values_; }

 private:
  std::span<char> Allocate(std::size_t size);

  std::pmr::monotonic_buffer_resource memory_;
  std::vector<Value> values_;
};

// "SELECT ... FROM weft_nodes " and `rest`, for ReadNode.
std::string SelectNodes(mesh::Detail detail, std::string_view rest);
mesh::StoredNode ReadNode(const Row& row);

}  // namespace weft::store
