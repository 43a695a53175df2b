#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "mesh/json_text.h"
#include "source/text_edit.h"

namespace weft::source {
namespace {

// Finds places in a copy without comments, and changes the text itself.
class JsonEdit {
 public:
  explicit JsonEdit(std::string_view text) : text_(text), bare_(mesh::WithoutComments(text)) {}

  std::optional<std::string> Set(const Route& route) && {
    std::string_view container = bare_;
    for (const Turn& turn : route) {
      const auto parts = mesh::PartsOf(container);
      if (parts.empty()) return std::nullopt;
      const mesh::JsonPart* part = Find(parts, turn, &turn == route.data());
      if (part && &turn != &route.back()) {
        container = part->value;
        continue;
      }
      if (part && turn.value.empty()) Remove(parts, *part);
      if (part && !turn.value.empty()) text_.replace(At(part->value), part->value.size(), Spelt(turn, *part));
      if (!part && !turn.value.empty()) Append(parts.back(), turn);
      break;
    }
    return std::move(text_);
  }

 private:
  static const mesh::JsonPart* Find(const std::vector<mesh::JsonPart>& parts, const Turn& turn, bool at_top) {
    if (!turn.key) return turn.index < parts.size() ? &parts[turn.index] : nullptr;
    const auto found = std::find_if(parts.rbegin(), parts.rend(), [&](const mesh::JsonPart& part) {
      return at_top ? EqualsIgnoringCase(part.Name(), *turn.key) : part.Name() == turn.key;
    });
    return found == parts.rend() ? nullptr : &*found;
  }

  [[nodiscard]] std::size_t At(std::string_view piece) const { return piece.data() - bare_.data(); }
  [[nodiscard]] std::size_t StartOf(const mesh::JsonPart& part) const {
    return At(part.key.empty() ? part.value : part.key);
  }
  [[nodiscard]] std::size_t EndOf(const mesh::JsonPart& part) const {
    return At(part.value) + part.value.size();
  }

  // The line break and the indentation before a part; empty unless it starts a line.
  [[nodiscard]] std::string_view BreakBefore(const mesh::JsonPart& part) const {
    const std::size_t at = bare_.find_last_not_of(" \t", StartOf(part) - 1);
    return std::string_view(bare_).substr(at, bare_[at] == '\n' ? StartOf(part) - at : 0);
  }

  // The turn's value, laid out as `neighbour` is.
  [[nodiscard]] std::string Spelt(const Turn& turn, const mesh::JsonPart& neighbour) const {
    const std::string_view line_break = BreakBefore(neighbour);
    if (line_break.empty() || turn.value.size() > mesh::kLargestIndentedJson) return std::string(turn.value);
    return mesh::IndentedJson(turn.value, line_break);
  }

  void Append(const mesh::JsonPart& last, const Turn& turn) {
    const std::size_t end = EndOf(last);
    const std::size_t next = bare_.find_first_not_of(" \t", end);
    const std::string_view line_break = BreakBefore(last);
    std::string added(line_break.empty() ? " " : line_break);
    if (turn.key) added += JsonString(*turn.key) + ": ";
    // A comment at the end of the line stays with its own part.
    text_.insert(bare_[next] == '\n' && !line_break.empty() ? next : end, added + Spelt(turn, last));
    text_.insert(end, ",");
  }

  void Remove(const std::vector<mesh::JsonPart>& parts, const mesh::JsonPart& part) {
    const bool is_last = &part == &parts.back();
    if (!is_last) text_.erase(bare_.find(',', EndOf(part)), 1);
    text_.erase(StartOf(part), EndOf(part) - StartOf(part));
    if (const std::size_t next = text_.find_first_not_of(" \t", StartOf(part)); text_[next] == '\n') {
      const std::size_t blank = text_.find_last_not_of(" \t", next - 1);
      if (text_[blank] == '\n') text_.erase(blank, next - blank);
    }
    if (is_last && parts.size() > 1) text_.erase(bare_.rfind(',', StartOf(part)), 1);
  }

  std::string text_;
  const std::string bare_;
};

}  // namespace

std::optional<std::string> SetInJson(std::string_view text, const Route& route) {
  return JsonEdit(text).Set(route);
}

std::string JsonComments(std::string_view text) {
  const std::string bare = mesh::WithoutComments(text);
  std::string comments;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == bare[at]) continue;
    const std::size_t end = std::min(bare.find_first_not_of(" \n", at), text.size());
    comments.append(Trim(text.substr(at, end - at))) += '\n';
    at = end;
  }
  return comments;
}

}  // namespace weft::source
