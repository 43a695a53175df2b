#include "source/text_edit.h"

#include <map>

#include "base/json.h"
#include "mesh/json_text.h"

namespace weft::source {
namespace {

// Each change reads the whole text again.
constexpr std::size_t kMostBytesReread = std::size_t{64} << 20;

class RouteFinder {
 public:
  std::vector<Route> Between(std::string_view before, std::string_view after) && {
    CompareMembers(mesh::PartsOf(before), mesh::PartsOf(after));
    return std::move(routes_);
  }

 private:
  using Parts = std::vector<mesh::JsonPart>;

  void Compare(std::string_view before, Turn turn) {
    const std::string_view after = turn.value;
    if (SameJson(before, after)) return;
    here_.push_back(std::move(turn));
    const Parts old_parts = mesh::PartsOf(before);
    const Parts new_parts = mesh::PartsOf(after);
    if (old_parts.empty() || new_parts.empty() || before.front() != after.front()) {
      routes_.push_back(here_);
    } else if (before.front() == '{') {
      CompareMembers(old_parts, new_parts);
    } else {
      CompareItems(old_parts, new_parts);
    }
    here_.pop_back();
  }

  // What goes comes last, so that nothing is empty in between.
  void CompareMembers(const Parts& before, const Parts& after) {
    std::map<std::string, std::string_view> left;
    for (const auto& member : before) left[member.Name()] = member.value;
    for (const auto& member : after) {
      const auto old = left.extract(member.Name());
      Compare(old ? old.mapped() : "", {.key = member.Name(), .value = member.value});
    }
    for (const auto& [name, value] : left) Compare(value, {.key = name});
  }

  // An item that is no longer wanted goes, so that the comments of the next stay with it.
  void CompareItems(const Parts& before, const Parts& after) {
    auto old = before.begin();
    for (std::size_t i = 0; i < after.size() || old != before.end();) {
      const bool surplus = before.end() - old > std::ssize(after) - static_cast<std::ptrdiff_t>(i);
      if (surplus && (i == after.size() || !SameJson(old->value, after[i].value))) {
        Compare((old++)->value, {.index = i});
      } else {
        Compare(old == before.end() ? "" : (old++)->value, {.index = i, .value = after[i].value});
        ++i;
      }
    }
  }

  Route here_;
  std::vector<Route> routes_;
};

}  // namespace

std::optional<std::string> EditText(std::string_view text, std::string_view before, std::string_view after,
                                    SetValue set) {
  const std::vector<Route> routes = RouteFinder().Between(before, after);
  if (routes.size() * (text.size() + after.size()) > kMostBytesReread) return std::nullopt;
  std::optional<std::string> edited(text);
  for (const Route& route : routes) {
    if (edited) edited = set(*edited, route);
  }
  return edited;
}

}  // namespace weft::source
