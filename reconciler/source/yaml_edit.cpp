#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/yaml.h"
#include "base/yaml_tree.h"
#include "mesh/json_text.h"
#include "source/text_edit.h"

namespace weft::source {
namespace {

// Works on whole lines, of which each entry of a block mapping or list has its own.
class YamlEdit {
 public:
  YamlEdit(std::string_view text, const Route& route) : lines_(Split(text, '\n')), route_(route) {}

  struct Place {
    std::size_t line = 0;  // From 0.
    std::size_t column = 0;
  };

  // Nullopt when `value`, which starts at `start` or later, has to be replaced whole.
  [[nodiscard]] std::optional<std::string> Set(const YamlValue& value, Place start, std::size_t depth) const {
    const Turn& turn = route_[depth];
    const auto entries = EntriesOf(value, start);
    if (entries.empty()) return std::nullopt;
    const auto entry = std::ranges::find_if(entries, [&](const Entry& each) {
      if (!turn.key) return &each == entries.data() + std::min(turn.index, entries.size());
      return depth == 0 ? EqualsIgnoringCase(each.child->key, *turn.key) : each.child->key == turn.key;
    });
    if (turn.value.empty()) {
      // An earlier change may have replaced the whole list, and with it this item.
      const bool gone = turn.key ? entry == entries.end() && !value.Find(*turn.key)
                                 : entries.size() <= mesh::PartsOf(route_[depth - 1].value).size();
      if (gone) return With(0, 0, {});
      if (entry == entries.end() || entries.size() == 1 || !StartsLine(*entry)) return std::nullopt;
      return With(entry->line, EndOf(*entry), {});
    }
    if (entry == entries.end()) {
      const Entry& last = entries.back();
      return With(EndOf(last), EndOf(last), Spelt(std::string(last.column, ' '), turn.key, turn.value, ""));
    }
    if (depth + 1 < route_.size()) {
      if (auto edited = Set(*entry->child->value, {entry->line, entry->column + 1}, depth + 1)) return edited;
    }
    const auto key = turn.key ? std::optional(entry->child->key) : std::nullopt;
    return With(entry->line, EndOf(*entry),
                Spelt(lines_[entry->line].substr(0, entry->column), key, turn.value, CommentAfter(*entry)));
  }

 private:
  // Placed at its key or its dash.
  struct Entry : Place {
    const YamlValue::Child* child;
  };

  // Leaves out what a merge brought. None for flow style, or for what is written elsewhere under an anchor.
  [[nodiscard]] std::vector<Entry> EntriesOf(const YamlValue& value, Place from) const {
    std::vector<Entry> entries;
    if (value.flow) return entries;
    const bool is_list = value.kind == YamlValue::Kind::kList;
    for (const auto& child : value.children) {
      const auto line = static_cast<std::size_t>(child.line - 1);
      if (line < from.line || line >= lines_.size()) break;
      const std::size_t column =
          lines_[line].find_first_not_of(is_list ? " " : " -", line == from.line ? from.column : 0);
      if (column == std::string_view::npos || (is_list && lines_[line][column] != '-')) return {};
      if (!entries.empty() && column != entries.front().column) return {};
      if (lines_[line][column] == '?' || lines_[line][column] == ':') return {};  // The long form of a key.
      entries.push_back({{line, column}, &child});
      from = {line + 1, 0};
    }
    return entries;
  }

  [[nodiscard]] bool StartsLine(const Entry& entry) const {
    return lines_[entry.line].find_first_not_of(' ') == entry.column;
  }

  // Blank lines and comments after it are not its own.
  [[nodiscard]] std::size_t EndOf(const Entry& entry) const {
    const bool is_item = lines_[entry.line][entry.column] == '-';
    std::size_t end = entry.line + 1;
    for (std::size_t line = end; line < lines_.size(); ++line) {
      const std::size_t indent = lines_[line].find_first_not_of(" \t");
      if (indent == std::string_view::npos) continue;
      const std::string_view text = lines_[line].substr(indent);
      if (indent > entry.column || (indent == entry.column && !is_item && text.starts_with("- "))) {
        end = line + 1;
      } else if (!text.starts_with('#')) {
        break;
      }
    }
    return end;
  }

  // With the space before it. A # inside the key or the value is no comment.
  [[nodiscard]] std::string_view CommentAfter(const Entry& entry) const {
    const std::string_view line = lines_[entry.line];
    for (auto at = line.find(" #"); at != std::string_view::npos; at = line.find(" #", at + 1)) {
      if (YamlTree::Parse(line.substr(0, at))) return line.substr(line.find_last_not_of(' ', at) + 1);
    }
    return {};
  }

  static std::vector<std::string> Spelt(std::string_view lead, const std::optional<std::string>& key,
                                        std::string_view json, std::string_view comment) {
    const Json value = Json::parse(json);
    const std::string yaml = DumpYaml(key ? Json::object({{*key, value}}) : Json::array({value}));
    std::vector<std::string> lines;
    for (std::string_view rest = yaml; !rest.empty();) {
      const std::string_view line = TakeLine(rest);
      const std::string indent =
          lines.empty() ? std::string(lead) : std::string(line.empty() ? 0 : lead.size(), ' ');
      lines.push_back(indent + std::string(line).append(lines.empty() ? comment : ""));
    }
    return lines;
  }

  // The text with other lines in place of these.
  [[nodiscard]] std::string With(std::size_t first, std::size_t end, std::vector<std::string> lines) const {
    lines.insert(lines.begin(), lines_.begin(), lines_.begin() + static_cast<std::ptrdiff_t>(first));
    lines.insert(lines.end(), lines_.begin() + static_cast<std::ptrdiff_t>(end), lines_.end());
    if (!lines.back().empty()) lines.emplace_back();
    return Join(lines, "\n");
  }

  const std::vector<std::string_view> lines_;
  const Route& route_;
};

}  // namespace

std::optional<std::string> SetInYaml(std::string_view text, const Route& route) {
  const auto tree = YamlTree::Parse(text);
  if (!tree || tree->documents().size() != 1) return std::nullopt;
  return YamlEdit(text, route).Set(*tree->documents().front(), {}, 0);
}

std::string YamlComments(std::string_view text) {
  std::string comments;
  for (const std::string_view line : Split(text, '\n')) {
    const std::size_t at = line.starts_with('#') ? 0 : line.find(" #");
    if (at != std::string_view::npos) comments.append(Trim(line.substr(at))) += '\n';
  }
  return comments;
}

}  // namespace weft::source
