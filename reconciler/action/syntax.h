#pragma once

#include <string_view>

namespace weft::action {

// What Kubernetes and registries accept. A dry run that has no cluster to ask still finds these faults.

bool IsServiceName(std::string_view text);  // A label that starts with a letter.
bool IsHost(std::string_view text);         // A name, perhaps after "*.".
bool IsImageRepository(std::string_view text);
bool IsAbsolutePath(std::string_view text);
bool IsQuantity(std::string_view text);
bool IsVariableName(std::string_view text);

}  // namespace weft::action
