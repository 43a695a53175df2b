#include "source/node_text.h"

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"

namespace weft::source {

std::string& NodeText::Field(std::string_view name, int line) {
  if (json_.size() > 1) json_ += ',';
  for (; line_ < line; ++line_) json_ += '\n';
  AppendJsonString(json_, name);
  return json_ += ':';
}

void NodeText::TextField(std::string_view name, std::string_view text, int line) {
  AppendJsonString(Field(name, line), text);
}

std::optional<Heading> FindHeading(std::string_view text, MarkerTest opens, MarkerTest closes) {
  std::string_view rest = text;
  TakeWhile(rest, " \t\n");
  if (!opens(Trim(TakeLine(rest)))) return std::nullopt;
  Heading heading{.text = rest, .first_line = LineAt(text, text.size() - rest.size())};
  while (!rest.empty()) {
    const auto line = TakeLine(rest);
    if (!closes(line.substr(0, line.find_last_not_of(" \t") + 1))) continue;
    heading.text = {heading.text.begin(), line.begin()};
    heading.body = rest.substr(rest.starts_with('\n') ? 1 : 0);
    break;
  }
  return heading;
}

std::string_view WithLineFeeds(std::string_view text, std::string& buffer) {
  if (!text.contains('\r')) return text;
  buffer.clear();
  for (auto at = text.find('\r'); at != std::string_view::npos; at = text.find('\r')) {
    buffer.append(text.substr(0, at)) += '\n';
    text.remove_prefix(at + (text.substr(at).starts_with("\r\n") ? 2 : 1));
  }
  return buffer.append(text);
}

}  // namespace weft::source
