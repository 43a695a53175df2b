#include "e2e/docs/markdown.h"

#include <algorithm>

#include "base/text.h"

namespace weft::test {

std::vector<CodeBlock> CodeBlocksIn(std::string_view markdown) {
  std::vector<CodeBlock> blocks;
  std::string_view fence;
  std::size_t indent = 0;
  int number = 0;
  for (const std::string_view line : Split(markdown, '\n')) {
    ++number;
    const std::string_view trimmed = Trim(line);
    if (fence.empty()) {
      if (!trimmed.starts_with("```")) continue;
      fence = trimmed.substr(0, trimmed.find_first_not_of('`'));
      indent = line.find('`');
      blocks.push_back({.line = number, .info = std::string(Trim(trimmed.substr(fence.size())))});
    } else if (trimmed == fence) {
      fence = {};
    } else {
      blocks.back().text.append(line.substr(std::min(indent, line.size()))).append("\n");
    }
  }
  return blocks;
}

std::vector<std::string> HereDocumentsIn(std::string_view script) {
  std::vector<std::string> bodies;
  std::string end;
  for (const std::string_view line : Split(script, '\n')) {
    if (end.empty()) {
      if (!line.contains("<<") || line.contains("<<<")) continue;
      end = Split(Trim(line.substr(line.find("<<") + 2)), ' ').front();
      std::erase_if(end, [](char c) { return c == '\'' || c == '"'; });
      bodies.emplace_back();
    } else if (line == end) {
      end.clear();
    } else {
      bodies.back().append(line).append("\n");
    }
  }
  return bodies;
}

}  // namespace weft::test
