#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft::test {

struct CodeBlock {
  int line = 0;      // Of its opening fence.
  std::string info;  // What follows the fence: "yaml", "sh test".
  std::string text;  // Without the fence's own indentation.
};

std::vector<CodeBlock> CodeBlocksIn(std::string_view markdown);
// The bodies of a shell script's here-documents.
std::vector<std::string> HereDocumentsIn(std::string_view script);

}  // namespace weft::test
