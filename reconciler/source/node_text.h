#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/yaml_tree.h"
#include "mesh/path.h"

namespace weft::source {

// A file of another format, restated as the JSON object that says the same, so that mesh::NodeReader is the
// only mapping to a node.
class NodeText {
 public:
  // Starts an empty object, keeping the buffer.
  void Reset() {
    json_ = "{";
    line_ = 1;
    warnings.clear();
  }
  // Starts a field, and gives the text to append its value to. The field is put on the line that it has in
  // the file, where the reader's errors will point.
  std::string& Field(std::string_view name, int line = 0);
  void TextField(std::string_view name, std::string_view text, int line = 0);
  std::string_view Finish() { return json_ += '}'; }

  std::vector<std::string> warnings;

 private:
  std::string json_;
  int line_ = 1;
};

// Each takes UTF-8 with line feeds alone. YAML gives false when it is not a node.
Result<bool> RestateYaml(std::string_view text, NodeText& node);
Result<> RestateMarkdown(std::string_view text, const mesh::Path& path, NodeText& node);
Result<> RestateCode(std::string_view text, const mesh::Path& path, NodeText& node);

// The lines at the top of a page or a program, between two marker lines.
struct Heading {
  std::string_view text;
  int first_line = 0;
  std::optional<std::string_view> body;  // Less one empty line after the marker. Nullopt if that is missing.
};
using MarkerTest = bool (*)(std::string_view line);  // Given no trailing space.
// Nullopt unless the first line that is not blank opens one.
std::optional<Heading> FindHeading(std::string_view text, MarkerTest opens, MarkerTest closes);

std::optional<Heading> FindFrontMatter(std::string_view text);
// The name under which this front matter gives a node's field, such as "title" for "name".
std::string_view FrontMatterKey(const YamlValue& keys, std::string_view field);
std::optional<Heading> FindCodeHeader(std::string_view text);

// A checkout on Windows has to give the nodes that the commit does. The result may lie in `buffer`.
std::string_view WithLineFeeds(std::string_view text, std::string& buffer);

}  // namespace weft::source
