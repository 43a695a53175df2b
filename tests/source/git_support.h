#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "source/repositories.h"
#include "tests/support/expect.h"

namespace weft::source {

inline std::vector<std::string> FileNames(const std::vector<File>& files) {
  std::vector<std::string> names;
  for (const File& file : files) names.push_back(file.name);
  return names;
}

using Contents = std::map<std::string, std::string>;

inline Contents ContentsOf(Tree& tree) {
  Contents contents;
  const auto reader = test::Must(tree.NewReader());
  for (const File& file : test::Must(tree.List({}, {}))) contents[file.name] = test::Must(reader->Read(file));
  return contents;
}

inline Location LocationOf(std::string url, resource::GitRef ref = {}, std::string name = "nodes") {
  return {.source = {"default", std::move(name)}, .spec = {.url = std::move(url), .ref = std::move(ref)}};
}

}  // namespace weft::source
