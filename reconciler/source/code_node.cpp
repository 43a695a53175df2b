#include <fmt/format.h>

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"
#include "source/node_text.h"

namespace weft::source {
namespace {

// What a line says after its slashes. Nullopt if it is not a comment.
std::optional<std::string_view> CommentOf(std::string_view line) {
  line = Trim(line);
  if (TakeWhile(line, "/").size() < 2) return std::nullopt;
  return Trim(line);
}

bool OpensHeader(std::string_view line) {
  return EqualsIgnoringCase(CommentOf(line).value_or(""), "<meshweaver>");
}
bool ClosesHeader(std::string_view line) {
  return EqualsIgnoringCase(CommentOf(line).value_or(""), "</meshweaver>");
}

struct CodeHeader {
  std::string_view display_name;
  std::string_view id;
  std::string_view type;
  int type_line = 0;
};

Result<CodeHeader> ReadCodeHeader(const Heading& heading, NodeText& node) {
  if (!heading.body)
    return FailAtLine(kSyntax, heading.first_line - 1, "the header has no closing // </meshweaver>");
  CodeHeader header;
  std::string_view rest = heading.text;
  for (int number = heading.first_line; !rest.empty(); ++number) {
    const auto line = Trim(TakeLine(rest));
    const auto comment = CommentOf(line);
    if (!comment && !line.empty())
      return FailAtLine(kSyntax, number, "the header holds only // Key: value lines");
    if (!comment || comment->empty()) continue;
    const auto colon = comment->find(':');
    const auto key = Trim(comment->substr(0, colon));
    std::string_view* field = EqualsIgnoringCase(key, "DisplayName") ? &header.display_name
                              : EqualsIgnoringCase(key, "Id")        ? &header.id
                              : EqualsIgnoringCase(key, "NodeType")  ? &header.type
                                                                     : nullptr;
    if (!field || colon == std::string_view::npos) {
      if (node.warnings.empty()) {
        node.warnings.push_back(fmt::format(
            "line {}: {} is dropped; a header has DisplayName, Id and NodeType", number, Quoted(*comment)));
      }
      continue;
    }
    if (!field->empty()) return FailAtLine(kInvalidField, number, fmt::format("{}: is given twice", key));
    *field = Trim(comment->substr(colon + 1));
    if (field == &header.type) header.type_line = number;
  }
  return header;
}

}  // namespace

std::optional<Heading> FindCodeHeader(std::string_view text) {
  return FindHeading(text, OpensHeader, ClosesHeader);
}

Result<> RestateCode(std::string_view text, const mesh::Path& path, NodeText& node) {
  const auto heading = FindCodeHeader(text);
  const auto header = heading ? ReadCodeHeader(*heading, node) : CodeHeader();
  if (!header) return Fail(header);
  const auto name = header->display_name.empty() ? header->id : header->display_name;
  node.TextField("nodeType", header->type.empty() ? "Code" : header->type, header->type_line);
  node.TextField("name", name.empty() ? path.id() : name);
  std::string& json = node.Field("content");
  json += R"({"$type":"CodeConfiguration","language":"csharp","code":)";
  AppendJsonString(json, heading ? *heading->body : text);
  json += '}';
  return {};
}

}  // namespace weft::source
