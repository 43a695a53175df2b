#pragma once

#include <string_view>

namespace weft::resource {

// Kubernetes' rules for names: a namespace is a label, and most other objects have a name.
bool IsDnsLabel(std::string_view text);
bool IsDnsName(std::string_view text);

}  // namespace weft::resource
