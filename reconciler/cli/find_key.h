#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "resource/key.h"

namespace weft::cli {

// The key that a name stands for. A bare name is looked for in every namespace, and has to be in just one.
inline Result<resource::Key> FindKey(std::string_view name, const std::vector<resource::Key>& known,
                                     std::string_view what) {
  const auto wanted = ParseKey(name);
  if (!wanted) return wanted;
  std::vector<std::string> matches;
  for (const resource::Key& key : known) {
    const bool same = name.contains('/') ? key == *wanted : key.name == name;
    if (same && std::ranges::count(matches, key.str()) == 0) matches.push_back(key.str());
  }
  if (matches.size() == 1) return resource::Key::From(matches.front());
  if (matches.empty()) {
    return Fail(kNotFound,
                "there is no " + std::string(what) + " " + Quoted(name) + "; `weft status` lists them");
  }
  return Fail(kUsage, Quoted(name) + " is in several namespaces: " + Join(matches, ", "));
}

}  // namespace weft::cli
